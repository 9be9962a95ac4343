#pragma once

#include <map>
#include <mutex>
#include <string>

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/runtime/api.hpp"
#include "kernels_cl/runtime/disk_cache.hpp"

namespace weft::opencl {

// Builds each program once per context, from the binary of an earlier process if there is one.
// Different programs may build at the same time. Only the most recently used are kept.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, cl::Device device);

  cl::Program get(const std::string& source, const std::string& options);

  // Names the device and its driver: all that a binary depends on, besides its source and options.
  const std::string& compiler() const { return compiler_; }

 private:
  struct Entry {
    std::mutex building;
    cl::Program program;
    std::uint64_t last_use = 0;
  };

  std::shared_ptr<Entry> entry_for(const std::string& key);
  cl::Program load_or_build(const std::string& source, const std::string& options) const;
  cl::Program load(const std::string& binary, const std::string& options) const;
  cl::Program build(const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  std::string compiler_;
  DiskCache disk_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace weft::opencl

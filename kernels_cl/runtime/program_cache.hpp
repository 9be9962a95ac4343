#pragma once

#include <map>
#include <mutex>
#include <string>

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/runtime/api.hpp"

namespace weft::opencl {

// Builds each program once per context. Different programs may build at the same time.
class ProgramCache {
 public:
  ProgramCache(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  cl::Program get(const std::string& source, const std::string& options);

 private:
  struct Entry {
    std::mutex building;
    cl::Program program;
  };

  cl::Program build(const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace weft::opencl

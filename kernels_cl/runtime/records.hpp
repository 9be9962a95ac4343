#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <weft/opencl_target.hpp>

#include "kernels_cl/runtime/disk_cache.hpp"

namespace weft::opencl {

// What was found out by running on one device with one driver: which forms give right answers, and
// which are fastest. Records last as long as the context, and on disk for later processes. Safe to
// use from several threads.
class Records {
 public:
  // `owner` names the device and its driver.
  explicit Records(std::string owner);

  // Empty if there is none.
  std::string find(const std::string& key);
  // Gives whether later processes will find it too.
  bool keep(const std::string& key, const std::string& value);

  // Runs `trial` unless its verdict is known. A failure may be a passing one, such as a lack of
  // memory, so the next process tries again.
  bool passes(const std::string& key, const std::function<bool()>& trial);

 private:
  void remember(const std::string& key, const std::string& value);

  std::string owner_;
  DiskCache disk_;
  std::mutex trying_;
  std::mutex mutex_;
  std::map<std::string, std::string> known_;
};

// Shared by all poses of the device.
Records& records_of(const Device& device);

}  // namespace weft::opencl

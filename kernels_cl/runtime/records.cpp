#include "kernels_cl/runtime/records.hpp"

namespace weft::opencl {

Records::Records(std::string owner)
    : owner_(std::move(owner) + '\n'), disk_(cache_folder("records"), 32 << 20) {}

std::string Records::find(const std::string& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
  }
  std::string value = disk_.read(owner_ + key);
  if (!value.empty()) remember(key, value);
  return value;
}

bool Records::keep(const std::string& key, const std::string& value) {
  remember(key, value);
  return disk_.write(owner_ + key, value);
}

bool Records::passes(const std::string& key, const std::function<bool()>& trial) {
  const std::scoped_lock lock(trying_);
  if (const std::string verdict = find(key); !verdict.empty()) return verdict == "passed";
  if (!trial()) {
    remember(key, "failed");
    return false;
  }
  keep(key, "passed");
  return true;
}

void Records::remember(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  known_[key] = value;
}

}  // namespace weft::opencl

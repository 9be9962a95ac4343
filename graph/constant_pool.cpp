#include "graph/constant_pool.hpp"

namespace weft {

std::shared_ptr<const Constant> ConstantPool::share(std::shared_ptr<const Constant> constant) {
  const void* address = memory_of(constant);
  return share(address, std::move(constant));
}

std::shared_ptr<const Constant> ConstantPool::share(const void* source,
                                                    std::shared_ptr<const Constant> constant,
                                                    std::vector<double> parameters) {
  const std::scoped_lock lock(mutex_);
  for (auto [entry, last] = by_address_.equal_range(source); entry != last; ++entry) {
    auto known = entry->second.constant.lock();
    if (known && entry->second.parameters == parameters && read_alike(known, constant))
      return known;
  }
  by_address_.emplace(source, Entry{constant, std::move(parameters)});
  return constant;
}

void ConstantPool::for_each(const std::function<void(const Constant&)>& visit) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [address, entry] : by_address_) {
    if (const auto constant = entry.constant.lock()) visit(*constant);
  }
}

void ConstantPool::sweep() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_address_, [](const auto& entry) { return entry.second.constant.expired(); });
}

}  // namespace weft

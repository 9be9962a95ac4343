#pragma once

#include <algorithm>
#include <numeric>
#include <set>
#include <vector>

#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"

namespace weft {

// Memory in which blocks that take turns have the same middle. Threads split every tensor and every
// scratch in order, so a line stays with the same half of the threads from step to step, and need
// not be fetched from another core's cache only to be overwritten.
class CentredSlots {
 public:
  // The smallest free slot that fits; else the largest, which grows; else a new one.
  int take(std::size_t bytes) {
    if (free_.empty()) {
      free_.emplace(0, sizes_.size());
      sizes_.push_back(0);
    }
    const auto fitting = free_.lower_bound({bytes, 0});
    const int slot = free_.extract(fitting != free_.end() ? fitting : --free_.end()).value().second;
    sizes_[slot] = std::max(sizes_[slot], bytes);
    return slot;
  }

  void release(int slot) { free_.emplace(sizes_[slot], slot); }

  // Where each slot starts, and then where the last one ends.
  std::vector<std::uint64_t> starts() const {
    std::vector<std::uint64_t> starts{0};
    for (const std::size_t size : sizes_) starts.push_back(starts.back() + size);
    return starts;
  }

  // Of a block from the start of its slot.
  std::size_t margin(int slot, std::size_t bytes) const {
    return (sizes_[slot] - bytes) / 2 / HostMemory::kAlignment * HostMemory::kAlignment;
  }

 private:
  std::vector<std::size_t> sizes_;
  std::set<std::pair<std::size_t, int>> free_;  // Size, then slot.
};

}  // namespace weft

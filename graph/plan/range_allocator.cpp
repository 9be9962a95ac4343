#include "graph/plan/range_allocator.hpp"

#include <algorithm>

namespace weft {

std::optional<std::size_t> RangeAllocator::allocate(std::size_t bytes) {
  if (const auto fit = by_size_.lower_bound({bytes, 0}); fit != by_size_.end()) {
    const auto [size, offset] = *fit;
    remove_gap(offset, size);
    if (size > bytes) add_gap(offset + bytes, size - bytes);
    return offset;
  }
  if (bytes > limit_ - end_) return std::nullopt;
  end_ += bytes;
  peak_ = std::max(peak_, end_);
  return end_ - bytes;
}

void RangeAllocator::release(std::size_t offset, std::size_t bytes) {
  if (const auto after = gaps_.find(offset + bytes); after != gaps_.end()) {
    bytes += after->second;
    remove_gap(after->first, after->second);
  }
  if (auto before = gaps_.lower_bound(offset); before != gaps_.begin()) {
    const auto [start, size] = *--before;
    if (start + size == offset) {
      remove_gap(start, size);
      offset = start;
      bytes += size;
    }
  }
  if (offset + bytes == end_) {
    end_ = offset;
  } else {
    add_gap(offset, bytes);
  }
}

void RangeAllocator::add_gap(std::size_t offset, std::size_t bytes) {
  gaps_.emplace(offset, bytes);
  by_size_.emplace(bytes, offset);
}

void RangeAllocator::remove_gap(std::size_t offset, std::size_t bytes) {
  gaps_.erase(offset);
  by_size_.erase({bytes, offset});
}

}  // namespace weft

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>

namespace weft {

// Hands out offsets in a region that grows as needed: the smallest gap that fits, else the end.
// Each call takes logarithmic time.
class RangeAllocator {
 public:
  explicit RangeAllocator(std::size_t limit) : limit_(limit) {}

  // Nothing if the region would outgrow its limit.
  std::optional<std::size_t> allocate(std::size_t bytes);
  void release(std::size_t offset, std::size_t bytes);

  // The most that the region has needed.
  std::size_t peak() const { return peak_; }

 private:
  void add_gap(std::size_t offset, std::size_t bytes);
  void remove_gap(std::size_t offset, std::size_t bytes);

  std::size_t limit_;
  std::size_t end_ = 0;
  std::size_t peak_ = 0;
  std::map<std::size_t, std::size_t> gaps_;                // Offset to size.
  std::set<std::pair<std::size_t, std::size_t>> by_size_;  // Size, then offset.
};

}  // namespace weft

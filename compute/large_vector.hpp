// For arrays that grow with a graph. The heap would keep the pages of every copy that a pass has
// dropped, and of every buffer that a vector has outgrown, so large buffers are mappings instead.
#pragma once

#include <cstddef>
#include <vector>

namespace weft {

void* allocate_array(std::size_t bytes);
void free_array(void* data, std::size_t bytes) noexcept;

template <class T>
struct ArrayAllocator {
  using value_type = T;

  ArrayAllocator() = default;
  template <class Other>
  ArrayAllocator(const ArrayAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_array(count * sizeof(T))); }
  void deallocate(T* data, std::size_t count) { free_array(data, count * sizeof(T)); }
  bool operator==(const ArrayAllocator&) const = default;
};

// Once it is large, its spare capacity takes no memory either.
template <class T>
using LargeVector = std::vector<T, ArrayAllocator<T>>;

}  // namespace weft

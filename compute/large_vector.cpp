#include "compute/large_vector.hpp"

#include <sys/mman.h>

#include <new>

namespace weft {
namespace {

constexpr std::size_t kLeastMappedBytes = std::size_t{32} << 10;

}  // namespace

void* allocate_array(std::size_t bytes) {
  if (bytes < kLeastMappedBytes) return operator new(bytes);
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return data;
}

void free_array(void* data, std::size_t bytes) noexcept {
  if (bytes < kLeastMappedBytes) {
    operator delete(data);
  } else {
    munmap(data, bytes);
  }
}

}  // namespace weft

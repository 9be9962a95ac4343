// Every form of operator new and delete, since a sanitizer would otherwise supply the rest.
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "tests/faults/injection.hpp"

namespace {

using namespace weft::test;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

constexpr align_val_t kUsual{__STDCPP_DEFAULT_NEW_ALIGNMENT__};

void* try_to_take(size_t bytes, align_val_t alignment) {
  const bool counts = !is_in_driver();
  if (counts && heap.refuses()) return nullptr;
  void* block = nullptr;
  if (posix_memalign(&block, static_cast<size_t>(std::max(alignment, kUsual)), bytes) != 0) {
    return nullptr;
  }
  if (counts) ++heap.held;
  return block;
}

void* take(size_t bytes, align_val_t alignment) {
  if (void* block = try_to_take(bytes, alignment)) return block;
  throw std::bad_alloc();
}

void give_back(void* block) {
  if (block != nullptr && !is_in_driver()) --heap.held;
  std::free(block);
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter, bugprone-macro-parentheses)
#define WEFT_REPLACE(NEW, DELETE)                                                           \
  void* NEW(size_t bytes) { return take(bytes, kUsual); }                                   \
  void* NEW(size_t bytes, align_val_t alignment) { return take(bytes, alignment); }         \
  void* NEW(size_t bytes, const nothrow_t&) noexcept { return try_to_take(bytes, kUsual); } \
  void* NEW(size_t bytes, align_val_t alignment, const nothrow_t&) noexcept {               \
    return try_to_take(bytes, alignment);                                                   \
  }                                                                                         \
  void DELETE(void* block) noexcept { give_back(block); }                                   \
  void DELETE(void* block, size_t) noexcept { give_back(block); }                           \
  void DELETE(void* block, align_val_t) noexcept { give_back(block); }                      \
  void DELETE(void* block, size_t, align_val_t) noexcept { give_back(block); }

WEFT_REPLACE(operator new, operator delete)
WEFT_REPLACE(operator new[], operator delete[])
// NOLINTEND(readability-named-parameter, bugprone-macro-parentheses)

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(mmap64) __real_mmap64;
decltype(munmap) __real_munmap;

void* __wrap_mmap64(void* at, size_t bytes, int access, int flags, int file, off64_t offset) {
  if (mappings.refuses()) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  ++mappings.held;
  return __real_mmap64(at, bytes, access, flags, file, offset);
}

int __wrap_munmap(void* at, size_t bytes) {
  --mappings.held;
  return __real_munmap(at, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#include "compute/host_memory.hpp"

#include <sys/mman.h>

#include <new>

#include "compute/faults.hpp"

namespace weft {

HostMemory::HostMemory(std::size_t bytes, std::size_t alignment) : bytes_(bytes) {
  const bool huge = bytes >= kHugePage;
  if (huge) alignment = kHugePage;
  void* block = operator new(bytes, std::align_val_t{alignment}, std::nothrow);
  if (block == nullptr) fail_to_allocate(bytes);
  block_ = {block, Free{alignment}};
  if (huge) madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void HostMemory::Free::operator()(void* block) const {
  operator delete(block, std::align_val_t{alignment});
}

}  // namespace weft

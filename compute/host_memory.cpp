#include "compute/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "compute/message.hpp"

namespace weft {

HostMemory::HostMemory(std::size_t bytes, std::size_t alignment) : bytes_(bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const bool huge = bytes >= kHugePage;
  void* block = nullptr;
  const int status =
      posix_memalign(&block, huge ? kHugePage : alignment, std::max<std::size_t>(bytes, 1));
  require(status == 0, "out of host memory: cannot allocate {} bytes", bytes);
  block_.reset(block);
  if (huge) madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void HostMemory::Free::operator()(void* block) const { std::free(block); }

}  // namespace weft

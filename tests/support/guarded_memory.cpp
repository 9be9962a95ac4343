#include "tests/support/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"

namespace weft::test {

GuardedMemory::GuardedMemory(std::size_t bytes, Guard guard) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const std::size_t usable = round_up(bytes, page);
  const std::size_t total = usable + 2 * page;
  void* mapping = mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, "cannot map {} bytes", total);
  mapping_ = std::shared_ptr<void>(mapping, [total](void* start) { munmap(start, total); });
  std::byte* first = static_cast<std::byte*>(mapping) + page;
  mprotect(first, usable, PROT_READ | PROT_WRITE);
  bytes_ = {guard == Guard::AFTER ? first + usable - bytes : first, bytes};
}

}  // namespace weft::test

#include "compute/huge_page_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"

namespace weft {
namespace {

// A model with less than this is not worth a huge page.
constexpr std::size_t kSmallModelBytes = std::size_t{256} << 10;
// Only the pages in use take memory, so a chunk wastes less than one of them.
constexpr std::size_t kChunkBytes = std::size_t{64} << 20;

// The whole pages among `bytes` of a page-aligned block.
void give_back(const HostMemory& memory, Range bytes) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const std::int64_t first = round_up(bytes.begin, page);
  if (bytes.end - first < page) return;
  madvise(memory.data() + first, (bytes.end - first) / page * page, MADV_DONTNEED);
}

}  // namespace

struct HugePagePool::Chunk {
  explicit Chunk(std::size_t bytes) : memory(bytes) {}

  HostMemory memory;
  std::int64_t used = 0;
};

HugePagePool::Block HugePagePool::allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  requested_ += bytes;
  if (requested_ < kSmallModelBytes || bytes > kChunkBytes / 2) {
    const auto own = std::make_shared<const HostMemory>(bytes);
    return {{own, own->data()}, bytes};
  }
  std::shared_ptr<Chunk> chunk = current_.lock();
  if (!chunk || chunk->used + bytes > kChunkBytes) {
    current_ = chunk = std::make_shared<Chunk>(kChunkBytes);
  }
  const Range range{chunk->used, chunk->used + round_up(bytes, HostMemory::kAlignment)};
  chunk->used = range.end;
  const auto release = [chunk, range](void* /*data*/) { give_back(chunk->memory, range); };
  return {{chunk->memory.data() + range.begin, release}, bytes};
}

}  // namespace weft

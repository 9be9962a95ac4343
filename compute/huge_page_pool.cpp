#include "compute/huge_page_pool.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "compute/arithmetic.hpp"
#include "compute/budget.hpp"
#include "compute/host_memory.hpp"

namespace weft {
namespace {

// A model with less than this is not worth a chunk.
constexpr std::size_t kSmallModelBytes = std::size_t{256} << 10;
// Only the pages in use take memory.
constexpr std::size_t kChunkBytes = std::size_t{64} << 20;

constexpr std::int64_t kHugePage = HostMemory::kHugePage;

}  // namespace

struct HugePagePool::Chunk {
  Chunk() { advise({0, kChunkBytes}, MADV_NOHUGEPAGE); }

  // For the whole pages among `bytes`.
  void advise(Range bytes, int advice) const {
    const std::int64_t first = round_up(bytes.begin, page);
    if (bytes.end - first < page) return;
    madvise(memory.data() + first, (bytes.end - first) / page * page, advice);
  }

  // Small pages are made in one call, which halves their cost.
  Range take(std::size_t bytes, std::size_t expected_after) {
    const Range range{used, used + round_up(bytes, HostMemory::kAlignment)};
    used = range.end;
    const std::scoped_lock lock(mutex);
    count_block(range, +1);
    const std::int64_t filled =
        std::min<std::uint64_t>(used + expected_after, kChunkBytes) / kHugePage * kHugePage;
    // In time the kernel would fill the holes of a huge page in again.
    advise({std::max(huge_end, round_up(holes_end, kHugePage)), filled}, MADV_HUGEPAGE);
    huge_end = std::max(huge_end, filled);
    advise({std::max(range.begin, huge_end), range.end}, MADV_POPULATE_WRITE);
    return range;
  }

  // A page that blocks share goes back with the last of them.
  void give_back(Range range) {
    const std::scoped_lock lock(mutex);
    if (range.size() == 0) return;
    count_block(range, -1);
    holes_end = std::max(holes_end, range.end);
    if (blocks_on[range.begin / page] == 0) range.begin = range.begin / page * page;
    if (blocks_on[(range.end - 1) / page] == 0) range.end = round_up(range.end, page);
    advise(range, MADV_DONTNEED);
  }

  void count_block(Range range, int change) {
    if (range.size() == 0) return;
    blocks_on[range.begin / page] += change;
    blocks_on[(range.end - 1) / page] += change;
  }

  const std::int64_t page = sysconf(_SC_PAGESIZE);
  HostMemory memory{kChunkBytes};
  std::mutex mutex;
  // By page: how many blocks begin or end there.
  std::vector<std::int16_t> blocks_on = std::vector<std::int16_t>(kChunkBytes / page);
  std::int64_t used = 0;
  std::int64_t huge_end = 0;
  std::int64_t holes_end = 0;  // Of the last block that has gone back.
};

void HugePagePool::expect(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  expected_ = bytes;
}

std::size_t HugePagePool::total_bytes() {
  const std::scoped_lock lock(mutex_);
  return requested_ + expected_;
}

HugePagePool::Block HugePagePool::allocate(std::size_t bytes) {
  require_room_for(bytes);
  const std::scoped_lock lock(mutex_);
  requested_ += bytes;
  expected_ -= std::min(bytes, expected_);
  if (requested_ < kSmallModelBytes || bytes > kChunkBytes / 2) {
    const auto own = std::make_shared<const HostMemory>(bytes);
    return {{own, own->data()}, bytes};
  }
  std::shared_ptr<Chunk> chunk = current_.lock();
  if (!chunk || chunk->used + bytes > kChunkBytes) {
    current_ = chunk = std::make_shared<Chunk>();
  }
  const Range range = chunk->take(bytes, expected_);
  const auto release = [chunk, range](void* /*data*/) { chunk->give_back(range); };
  return {{chunk->memory.data() + range.begin, release}, bytes};
}

}  // namespace weft

#include "graph/plan/plan_memory.hpp"

#include <algorithm>
#include <functional>

#include "compute/message.hpp"
#include "graph/plan/centred_slots.hpp"
#include "graph/plan/range_allocator.hpp"

namespace weft {
namespace {

// What centring may add to the host's arena, which it never more than doubles.
constexpr std::size_t kMostCentringBytes = std::size_t{16} << 20;

// A cache line on the host; on a device, enough for any vector type and any coalesced access.
std::size_t padded_size(const Block& block) {
  const std::size_t alignment = block.space == Space::HOST ? HostMemory::kAlignment : 256;
  return round_up(block.bytes, alignment);
}

// The arena blocks that a step touches.
std::vector<int> blocks_of(const Step& step, std::span<const Block> blocks) {
  std::vector<int> touched;
  const auto add = [&](const Location& at) {
    if (at.block == Location::kNowhere) return;
    const Block& block = blocks[at.block];
    if (block.kind == Block::Kind::ARENA && block.bytes > 0) touched.push_back(at.block);
  };
  std::ranges::for_each(step.inputs, add);
  std::ranges::for_each(step.outputs, add);
  add(step.scratch);
  return touched;
}

class Arenas {
 public:
  explicit Arenas(std::size_t max_allocation) : max_allocation_(max_allocation) {}

  void allocate(Block& block) {
    if (block.space == Space::HOST) {
      const auto offset = host_.allocate(padded_size(block));
      require(offset.has_value(), "the plan needs more memory than this program can address");
      block.address.offset = static_cast<std::ptrdiff_t>(*offset);
      return;
    }
    require(padded_size(block) <= max_allocation_,
            "a step needs {} bytes in one piece, but the device's largest buffer has {}",
            block.bytes, max_allocation_);
    for (block.chunk = 0;; ++block.chunk) {
      if (block.chunk == std::ssize(device_)) device_.emplace_back(max_allocation_);
      if (const auto offset = device_[block.chunk].allocate(padded_size(block))) {
        block.address.offset = static_cast<std::ptrdiff_t>(*offset);
        return;
      }
    }
  }

  void release(const Block& block) {
    RangeAllocator& arena = block.space == Space::HOST ? host_ : device_[block.chunk];
    arena.release(block.address.offset, padded_size(block));
  }

  ArenaSizes sizes() const {
    ArenaSizes sizes{host_.peak(), {}};
    for (const RangeAllocator& chunk : device_) sizes.device_chunks.push_back(chunk.peak());
    return sizes;
  }

 private:
  std::size_t max_allocation_;
  RangeAllocator host_{PTRDIFF_MAX};
  std::vector<RangeAllocator> device_;
};

// Calls `begin(block)` before each arena block's first step, and `end(block)` after its last.
void for_each_life(const Schedule& schedule, const std::function<void(int)>& begin,
                   const std::function<void(int)>& end) {
  std::vector<int> touches_left(schedule.blocks.size());
  for (const Step& step : schedule.steps) {
    for (const int block : blocks_of(step, schedule.blocks)) ++touches_left[block];
  }
  for (const Location& at : schedule.handed_over) ++touches_left[at.block];

  std::vector<bool> begun(schedule.blocks.size());
  for (const Step& step : schedule.steps) {
    const std::vector<int> touched = blocks_of(step, schedule.blocks);
    for (const int block : touched) {
      if (!begun[block]) begin(block);
      begun[block] = true;
    }
    for (const int block : touched) {
      if (--touches_left[block] == 0) end(block);
    }
  }
}

// Moves the host's blocks into `CentredSlots`, unless those take far more than `bytes`, which the
// blocks take now. Gives the size of their arena.
std::size_t centre_host_blocks(Schedule& schedule, std::size_t bytes) {
  constexpr int kNone = -1;
  const std::span<Block> blocks = schedule.blocks;
  CentredSlots slots;
  std::vector<int> slot_of(blocks.size(), kNone);
  for_each_life(
      schedule,
      [&](int block) {
        if (blocks[block].space == Space::HOST)
          slot_of[block] = slots.take(padded_size(blocks[block]));
      },
      [&](int block) {
        if (slot_of[block] != kNone) slots.release(slot_of[block]);
      });
  const std::vector<std::uint64_t> starts = slots.starts();
  if (starts.back() > std::uint64_t{bytes} + std::min(bytes, kMostCentringBytes)) return bytes;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    const int slot = slot_of[block];
    if (slot == kNone) continue;
    blocks[block].address.offset =
        static_cast<std::ptrdiff_t>(starts[slot] + slots.margin(slot, padded_size(blocks[block])));
  }
  return starts.back();
}

}  // namespace

ArenaSizes plan_memory(Schedule& schedule, std::size_t max_allocation, int threads) {
  Arenas arenas(max_allocation);
  for_each_life(
      schedule, [&](int block) { arenas.allocate(schedule.blocks[block]); },
      [&](int block) { arenas.release(schedule.blocks[block]); });
  ArenaSizes sizes = arenas.sizes();
  if (threads > 1) sizes.host = centre_host_blocks(schedule, sizes.host);
  return sizes;
}

}  // namespace weft

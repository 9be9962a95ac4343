#include "graph/plan/plan_memory.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/plan/range_allocator.hpp"

namespace weft {
namespace {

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

}  // namespace

ArenaSizes plan_memory(Schedule& schedule, std::size_t max_allocation) {
  const std::span<Block> blocks = schedule.blocks;
  std::vector<int> touches_left(blocks.size());
  for (const Step& step : schedule.steps) {
    for (const int block : blocks_of(step, blocks)) ++touches_left[block];
  }
  for (const Location& at : schedule.handed_over) ++touches_left[at.block];

  Arenas arenas(max_allocation);
  std::vector<bool> allocated(blocks.size());
  for (const Step& step : schedule.steps) {
    const std::vector<int> touched = blocks_of(step, blocks);
    for (const int block : touched) {
      if (!allocated[block]) arenas.allocate(blocks[block]);
      allocated[block] = true;
    }
    for (const int block : touched) {
      if (--touches_left[block] == 0) arenas.release(blocks[block]);
    }
  }
  return arenas.sizes();
}

}  // namespace weft

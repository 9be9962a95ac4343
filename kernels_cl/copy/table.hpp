// The host's side of move_table.cl.
#pragma once

#include <cstdint>

#include "compute/copy/move.hpp"

namespace weft::opencl {

struct alignas(16) TableLoop {
  std::int64_t from;
  std::int64_t to;
  std::uint32_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;
};

struct TableShare {
  std::int64_t from;
  std::int64_t to;
  std::uint32_t loop;
  std::uint32_t extent;
  std::uint32_t pitch;
  std::uint32_t spacing;
};

struct TableMove {
  static constexpr int kMaxLoops = Move::kMaxLoops + 4;
  static constexpr int kMaxPlanes = 4;

  std::uint32_t first_group;
  std::uint32_t end_group;
  std::uint64_t groups_per_band;
  std::uint32_t items;
  std::int32_t input;
  std::uint64_t unused;
  std::int64_t from;
  std::int64_t to;
  std::uint64_t fill[2];
  std::int64_t planes[kMaxPlanes];
  TableShare shares[2];
  TableLoop loops[kMaxLoops];
};

static_assert(sizeof(TableMove) % 16 == 0, "the kernels read it 16 bytes at a time");

// Items are numbered in 31 bits.
inline constexpr std::int64_t kMaxElements = INT32_MAX;

// The entry whose items are the indices of `move`'s loops; its groups and shares are not set.
TableMove table_entry(const Move& move);

// Both replace a loop of `move` by one that numbers items, each of which does up to `steps` of it.
// An item's steps are adjacent in the first, and evenly spread in the second.
TableShare share_adjacent_steps(Move& move, std::size_t index, std::int64_t steps);
TableShare share_spread_steps(Move& move, std::size_t index, std::int64_t steps);

}  // namespace weft::opencl

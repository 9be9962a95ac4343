// The host's side of move_table.cl.
#pragma once

#include <cstdint>

#include "compute/copy/move.hpp"

namespace weft::opencl {

struct TableLoop {
  std::int64_t from;
  std::int64_t to;
  std::uint32_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;
  std::uint32_t position;
};

struct TableShare {
  std::int64_t from;
  std::int64_t to;
  std::uint32_t position;
  std::uint32_t loop;
  std::uint32_t extent;
  std::uint32_t pitch;
  std::uint32_t spacing;
  std::uint32_t unused[3];
};

enum class Outside : std::uint32_t { SKIPS, FILLS, FOLDS };

struct TableMask {
  std::uint32_t begins;
  std::uint32_t ends;
  std::uint32_t top_bits;
  Outside outside;
};

struct TableStretch {
  TableLoop step;
  std::uint32_t step_bit;
  std::uint32_t length;
  std::uint32_t alignment;
  std::uint16_t first_loop;
  std::uint16_t end_loop;
};

struct TableMove {
  static constexpr int kMaxLoops = Move::kMaxLoops + 4;
  static constexpr int kMaxPlanes = 4;

  std::uint32_t first_group;
  std::uint32_t end_group;
  std::uint64_t groups_per_band;
  std::uint32_t items;
  std::int32_t input;
  std::uint32_t position;
  std::uint32_t unused;
  std::int64_t from;
  std::int64_t to;
  std::uint64_t fill[2];
  TableMask mask;
  std::int64_t planes[kMaxPlanes];
  TableShare shares[2];
  TableStretch stretch;
  Fold folds[MaskedMove::kMaxFolds];
  std::uint64_t padding;
  TableLoop loops[kMaxLoops];
};

static_assert(sizeof(TableMove) % 16 == 0, "the kernels read it 16 bytes at a time");

// Items are numbered in 31 bits.
inline constexpr std::int64_t kMaxElements = INT32_MAX;

TableLoop table_loop(const Loop& loop);

// The entry whose items are the indices of `move`'s loops; its groups and shares are not set.
TableMove table_entry(const Move& move);

void set_mask(TableMove& entry, const MaskedMove& masked);

// Both replace a loop of `move` by one that numbers items, each of which does up to `steps` of it.
// An item's steps are adjacent in the first, and evenly spread in the second.
TableShare share_adjacent_steps(Move& move, std::size_t index, std::int64_t steps);
TableShare share_spread_steps(Move& move, std::size_t index, std::int64_t steps);

}  // namespace weft::opencl

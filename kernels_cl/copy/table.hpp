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
  std::uint32_t unused;
};

struct TableShare {
  std::int64_t from;
  std::int64_t to;
  std::uint32_t loop;
  std::uint32_t extent;
  std::uint32_t spacing;
  std::uint32_t unused;
};

struct TableMove {
  // Two for each axis of a tensor, and a few from cuts.
  static constexpr int kMaxLoops = 20;

  std::uint32_t first_group;
  std::uint32_t end_group;
  std::uint32_t items;
  std::int32_t input;
  std::int64_t from;
  std::int64_t to;
  std::uint64_t fill[2];
  TableShare shares[2];
  TableLoop loops[kMaxLoops];
};

// Items are numbered in 31 bits.
inline constexpr std::int64_t kMaxElements = INT32_MAX;

// The entry whose items are the indices of `move`'s loops; its groups and shares are not set.
TableMove table_entry(const Move& move);

}  // namespace weft::opencl

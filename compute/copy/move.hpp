// Strided copies: all that a target has to run for the operators of this family.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compute/copy/loop.hpp"

namespace weft {

// Copies one unit for each index of its loops. Offsets and strides are in bytes.
struct Move {
  static constexpr int kFill = -1;
  // Two for each axis of a tensor, and a few from a target's cuts.
  static constexpr int kMaxLoops = 20;

  int input;  // Or kFill, whose source is the plan's fill value, at offset and strides zero.
  std::int64_t unit;
  std::int64_t from;
  std::int64_t to;
  std::vector<Loop> loops;  // Innermost first.

  std::int64_t count() const;
  std::int64_t bytes() const { return count() * unit; }
  // The bytes that the innermost loop copies in one piece: a unit, unless both sides are dense.
  std::int64_t run_bytes() const;

  // Makes the move start `steps` further along `loop`.
  void advance(const Loop& loop, std::int64_t steps);
  // The loop that has this stride on one side.
  std::optional<std::size_t> find_loop(Side side, std::int64_t stride) const;
  // Puts a loop at an earlier `place`; the others keep their order.
  void bring_forward(std::size_t index, std::size_t place);
  Loop take_loop(std::size_t index);
  // Shortens a loop to `extent` and repeats it by a new loop right outside. Returns the steps that
  // are left over, if any.
  std::optional<Move> cut(std::size_t index, std::int64_t extent);
};

// The same move with the fewest loops, which walk the output forwards in memory order.
Move simplified(Move move);

// The same move in larger units, which must divide `run_bytes()`.
Move widened(Move move, std::int64_t unit);

// Nests the loops from `first` on so that both sides are walked in few streams.
// What repeats less than `cached_bytes` of the source keeps to the order of the output.
void order_for_caches(Move& move, std::size_t first, std::int64_t cached_bytes = 0);

// The offsets that `loops` visit on one side, with the first loop varying fastest.
std::vector<std::int64_t> offsets_of(const std::vector<Loop>& loops, Side side);

}  // namespace weft

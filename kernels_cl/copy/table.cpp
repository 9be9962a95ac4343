#include "kernels_cl/copy/table.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_cl/divisor.hpp"

namespace weft::opencl {
namespace {

TableShare share(Move& move, std::size_t index, std::int64_t items, std::int64_t pitch,
                 std::int64_t spacing) {
  const Loop whole = move.loops[index];
  move.loops[index] = whole.by(pitch, items);
  TableShare share{};
  share.from = whole.from * spacing;
  share.to = whole.to * spacing;
  share.loop = index;
  share.extent = whole.extent;
  share.pitch = pitch;
  share.spacing = spacing;
  return share;
}

// Granlund and Montgomery's division by a constant, without the multiplier's 33rd bit.
TableLoop table_loop(const Loop& loop) {
  const Divisor extent(loop.extent);
  return {loop.from, loop.to, extent.value, extent.multiplier, extent.shift};
}

}  // namespace

TableMove table_entry(const Move& move) {
  TableMove entry{};
  entry.items = move.count();
  entry.input = move.input;
  entry.from = move.from;
  entry.to = move.to;
  std::ranges::transform(move.loops, entry.loops, table_loop);
  return entry;
}

TableShare share_adjacent_steps(Move& move, std::size_t index, std::int64_t steps) {
  return share(move, index, ceil_div(move.loops[index].extent, steps), steps, 1);
}

TableShare share_spread_steps(Move& move, std::size_t index, std::int64_t steps) {
  // In a long loop, each step starts as aligned as the first.
  constexpr std::int64_t kAligned = 64;
  std::int64_t spacing = ceil_div(move.loops[index].extent, steps);
  if (steps > 1 && spacing > 16 * kAligned) spacing = round_up(spacing, kAligned);
  return share(move, index, spacing, 1, spacing);
}

}  // namespace weft::opencl

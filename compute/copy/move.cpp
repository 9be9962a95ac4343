#include "compute/copy/move.hpp"

#include <algorithm>

namespace weft {

std::int64_t Move::count() const {
  std::int64_t count = 1;
  for (const Loop& loop : loops) count *= loop.extent;
  return count;
}

std::int64_t Move::run_bytes() const {
  const bool dense =
      !loops.empty() && loops[0].to == unit && (loops[0].from == unit || input == kFill);
  return dense ? loops[0].extent * unit : unit;
}

std::optional<std::size_t> Move::find_loop(Side side, std::int64_t stride) const {
  const auto found = std::ranges::find(loops, stride, side);
  return found == loops.end() ? std::nullopt : std::optional<std::size_t>(found - loops.begin());
}

void Move::bring_forward(std::size_t index, std::size_t place) {
  const Loop loop = take_loop(index);
  loops.insert(loops.begin() + place, loop);
}

Loop Move::take_loop(std::size_t index) {
  const Loop loop = loops[index];
  loops.erase(loops.begin() + index);
  return loop;
}

std::optional<Move> Move::cut(std::size_t index, std::int64_t extent) {
  const Loop whole = loops[index];
  if (whole.extent <= extent) return {};
  const std::int64_t repeats = whole.extent / extent;
  Move leftover = *this;
  leftover.from += repeats * extent * whole.from;
  leftover.to += repeats * extent * whole.to;
  leftover.loops[index].extent %= extent;
  loops[index].extent = extent;
  if (repeats > 1) {
    loops.insert(loops.begin() + index + 1, {repeats, extent * whole.from, extent * whole.to});
  }
  return whole.extent % extent == 0 ? std::nullopt : std::optional(std::move(leftover));
}

Move simplified(Move move) {
  std::vector<Loop> ordered;
  for (Loop loop : move.loops) {
    if (loop.extent == 1) continue;
    if (loop.to < 0) {
      move.from += (loop.extent - 1) * loop.from;
      move.to += (loop.extent - 1) * loop.to;
      loop = {loop.extent, -loop.from, -loop.to};
    }
    ordered.insert(std::ranges::upper_bound(ordered, loop.to, {}, &Loop::to), loop);
  }
  move.loops.clear();
  for (const Loop& loop : ordered) {
    Loop* inner = move.loops.empty() ? nullptr : &move.loops.back();
    if (inner != nullptr && loop.from == inner->extent * inner->from &&
        loop.to == inner->extent * inner->to) {
      inner->extent *= loop.extent;
    } else {
      move.loops.push_back(loop);
    }
  }
  return move;
}

Move widened(Move move, std::int64_t unit) {
  if (unit == move.unit) return move;
  const std::int64_t factor = unit / move.unit;
  Loop& run = move.loops[0];
  run = {run.extent / factor, run.from * factor, unit};
  move.unit = unit;
  return simplified(std::move(move));
}

}  // namespace weft

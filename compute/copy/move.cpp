#include "compute/copy/move.hpp"

#include <algorithm>
#include <span>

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

void Move::advance(const Loop& loop, std::int64_t steps) {
  from += steps * loop.from;
  to += steps * loop.to;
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
  leftover.advance(whole, repeats * extent);
  leftover.loops[index].extent %= extent;
  loops[index].extent = extent;
  if (repeats > 1) loops.insert(loops.begin() + index + 1, whole.by(extent, repeats));
  return whole.extent % extent == 0 ? std::nullopt : std::optional(std::move(leftover));
}

Move simplified(Move move) {
  std::vector<Loop> ordered;
  for (Loop loop : move.loops) {
    if (loop.extent == 1) continue;
    if (loop.to < 0) {
      move.advance(loop, loop.extent - 1);
      loop = loop.by(-1, loop.extent);
    }
    ordered.insert(std::ranges::upper_bound(ordered, loop.to, {}, &Loop::to), loop);
  }
  move.loops.clear();
  for (const Loop& loop : ordered) {
    Loop* inner = move.loops.empty() ? nullptr : &move.loops.back();
    if (inner != nullptr && loop == inner->by(inner->extent, loop.extent)) {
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
  move.loops[0] = move.loops[0].by(factor, move.loops[0].extent / factor);
  move.unit = unit;
  return simplified(std::move(move));
}

// Next comes the loop with the least stride in the source, or the one in the output, whichever is
// shorter.
void order_for_caches(Move& move, std::size_t first, std::int64_t cached_bytes) {
  for (std::size_t next = first; next < move.loops.size(); ++next) {
    const auto rest = std::span(move.loops).subspan(next);
    const auto in_output = std::ranges::min_element(rest, {}, &Loop::to);
    const auto in_source =
        std::ranges::min_element(rest, {}, [](const Loop& loop) { return std::abs(loop.from); });
    const bool rereads =
        in_source->from == 0 && in_output->extent * std::abs(in_output->from) < cached_bytes;
    const bool by_source =
        move.input != Move::kFill && !rereads && in_source->extent < in_output->extent;
    move.bring_forward(next + ((by_source ? in_source : in_output) - rest.begin()), next);
  }
}

std::vector<std::int64_t> offsets_of(const std::vector<Loop>& loops, Side side) {
  std::vector<std::int64_t> offsets{0};
  for (const Loop& loop : loops) {
    const std::int64_t inner = std::ssize(offsets);
    for (std::int64_t i = inner; i < inner * loop.extent; ++i) {
      offsets.push_back(offsets[i - inner] + loop.*side);
    }
  }
  return offsets;
}

}  // namespace weft

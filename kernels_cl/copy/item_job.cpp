#include "kernels_cl/copy/item_job.hpp"

#include <algorithm>
#include <span>

#include "compute/arithmetic.hpp"

namespace weft::opencl {
namespace {

// Neighbouring work-items, which together fill whole cache lines.
constexpr std::int64_t kNeighbours = 32;

// The first loop that has `items` or more inside it.
std::size_t loop_around(const Move& move, std::int64_t items) {
  std::size_t index = 0;
  for (std::int64_t inside = 1; index < move.loops.size() && inside < items; ++index) {
    inside *= move.loops[index].extent;
  }
  return index;
}

// Neighbouring work-items follow the output. Where that skips through the source, a long row is
// cut if it divides evenly, so that one group gets to the loops that read the rest of those lines.
void order_loops(Move& move) {
  const std::size_t outer = loop_around(move, kNeighbours);
  const Loop row = move.loops[outer - 1];
  const auto between = [&](const Loop& loop) { return std::abs(loop.from) < std::abs(row.from); };
  if (std::ranges::none_of(std::span(move.loops).subspan(outer), between)) return;
  std::int64_t extent = 4 * kNeighbours;
  while (row.extent % extent != 0) --extent;
  if (extent >= kNeighbours) move.cut(outer - 1, extent);
  order_for_caches(move, outer);
}

// Shares a loop that splits `depth` ways with little waste, or else the longest.
TableShare share_a_loop(Move& move, std::int64_t depth, Steps steps) {
  const auto splits_well = [&](std::size_t i) {
    return 8 * round_up(move.loops[i].extent, depth) <= 9 * move.loops[i].extent;
  };
  for (std::size_t i = loop_around(move, kNeighbours); i < move.loops.size(); ++i) {
    if (steps == Steps::ADJACENT ? splits_well(i) : move.loops[i].extent == depth) {
      return share_adjacent_steps(move, i, depth);
    }
  }
  for (std::size_t i = move.loops.size(); i-- > 0;) {
    if (splits_well(i)) return share_spread_steps(move, i, depth);
  }
  const auto longest = std::ranges::max_element(move.loops, {}, &Loop::extent);
  return share_spread_steps(move, longest - move.loops.begin(), depth);
}

}  // namespace

Job item_job(const CopyForm& form, Move move, Steps steps) {
  if (move.loops.empty()) move.loops.emplace_back();
  order_loops(move);
  const TableShare share = share_a_loop(move, form.depth(), steps);
  Job job{form, table_entry(move)};
  job.entry.shares[0] = share;
  return job;
}

}  // namespace weft::opencl

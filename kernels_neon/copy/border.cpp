#include "kernels_neon/copy/border.hpp"

namespace weft::cpu {
namespace {

// Takes the steps of `outer` out of the loop of `move` that holds them, if there is one.
bool factor_out(const Loop& outer, Move& move) {
  for (std::size_t i = 0; i < move.loops.size(); ++i) {
    const Loop loop = move.loops[i];
    const std::int64_t inner = loop.to > 0 ? outer.to / loop.to : 0;
    if (inner == 0 || inner * loop.to != outer.to || inner > loop.extent) continue;
    const std::int64_t held = inner * outer.extent;
    if (loop.extent % held != 0) continue;
    if (move.input != Move::kFill && inner * loop.from != outer.from) continue;
    move.loops[i].extent = inner;
    move.loops.push_back(loop.by(held, loop.extent / held));
    return true;
  }
  return false;
}

// What `move` does for one row of `leader`, if it repeats that for every row.
std::optional<Move> share_of_row(const Move& leader, Move move) {
  if (move.unit != leader.unit || (move.input != Move::kFill && move.input != leader.input))
    return {};
  for (std::size_t i = 1; i < leader.loops.size(); ++i) {
    if (!factor_out(leader.loops[i], move)) return {};
  }
  move.from -= leader.from;
  move.to -= leader.to;
  return simplified(std::move(move));
}

// Lists the units of `share`, if the border has room for them.
bool add_units(Border& border, const Move& share) {
  const bool fills = share.input == Move::kFill;
  int& count = fills ? border.fill_count : border.copy_count;
  Border::Place* places = fills ? border.fills : border.copies;
  if (share.unit > Border::kWidestUnit || count + share.count() > Border::kMaxUnits) return false;
  const std::vector<std::int64_t> from = offsets_of(share.loops, &Loop::from);
  const std::vector<std::int64_t> to = offsets_of(share.loops, &Loop::to);
  for (std::size_t i = 0; i < to.size(); ++i) {
    places[count++] = Border::Place{share.from + from[i], share.to + to[i]};
  }
  border.unit = static_cast<int>(share.unit);
  return true;
}

}  // namespace

Border take_border(const Move& leader, std::vector<Move>& moves, std::uint64_t fill) {
  Border border{.fill = fill};
  for (auto move = moves.begin() + 1; move != moves.end();) {
    const std::optional<Move> share = share_of_row(leader, *move);
    move = share && add_units(border, *share) ? moves.erase(move) : move + 1;
  }
  return border;
}

}  // namespace weft::cpu

#include "kernels_neon/copy/border.hpp"

#include <algorithm>

#include "kernels_neon/copy/shuffle_pattern.hpp"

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

// Lists the units of `share`, if the border has room for them.
bool add_units(Border& border, const Move& share) {
  const bool fills = share.input == Move::kFill;
  int& count = fills ? border.fill_count : border.copy_count;
  Border::Place* places = fills ? border.fills : border.copies;
  if (share.unit > Border::kWidestUnit || count + share.count() > Border::kMaxUnits) return false;
  const std::vector<std::int64_t> from = offsets_of(share.loops, &Loop::from);
  const std::vector<std::int64_t> to = offsets_of(share.loops, &Loop::to);
  for (std::size_t i = 0; i < to.size(); ++i) {
    Border::Place& place = places[count + i];
    place.from = static_cast<std::int32_t>(share.from + from[i]);
    place.to = static_cast<std::int32_t>(share.to + to[i]);
    if (place.from != share.from + from[i] || place.to != share.to + to[i]) return false;
  }
  count += static_cast<int>(to.size());
  border.unit = static_cast<int>(share.unit);
  return true;
}

// Whether a loop outside a cell reads the gaps in the cell's source, which is then loaded twice.
bool shares_source(const Form& form) {
  const auto pitch = [](const Loop& loop) { return std::abs(loop.from); };
  return !form.within.empty() && pitch(std::ranges::min(form.move.loops, {}, pitch)) <
                                     pitch(std::ranges::min(form.within, {}, pitch));
}

// Has one shuffle do what lies within `form`, which is the first move, and its borders.
bool take_cell(Form& form, std::vector<Move>& moves, const Shuffle& shuffle, std::uint64_t fill) {
  if (form.step_bytes() > Shuffle::kTableWindows * shuffle.vector_bytes) return false;
  if (shares_source(form)) return false;
  std::vector<Move> parts{{form.move.input, form.move.unit, 0, 0, form.within}};
  std::vector<Move> others{moves[0]};
  for (const Move& move : std::span(moves).subspan(1)) {
    const std::optional<Move> share = share_of_row(form.move, form.move.loops, move);
    share ? parts.push_back(*share) : others.push_back(move);
  }
  if (parts.size() == 1 || !set_shuffle(form, shuffle, parts, 1, fill)) return false;
  if (form.pattern->count > Shuffle::kTableWindows) return false;  // Slower than a border.
  form.move.loops.insert(form.move.loops.begin(), Loop{});
  moves = std::move(others);
  return true;
}

}  // namespace

std::optional<Move> share_of_row(const Move& leader, std::span<const Loop> outer, Move move) {
  if (move.unit != leader.unit || (move.input != Move::kFill && move.input != leader.input))
    return {};
  for (const Loop& loop : outer) {
    if (!factor_out(loop, move)) return {};
  }
  if (move.input != Move::kFill) move.from -= leader.from;
  move.to -= leader.to;
  return simplified(std::move(move));
}

std::optional<Form> take_bordered_cell(std::vector<Move>& moves, const CopyKernels& kernels,
                                       std::uint64_t fill) {
  if (moves.size() == 1 || moves[0].input == Move::kFill) return {};
  for (const Shuffle* shuffle : kernels.shuffles) {
    if (!shuffle->masks) continue;
    for (std::size_t around = moves[0].loops.size(); around-- > 0;) {
      for (const Nesting nesting : {Nesting::EITHER_SIDE, Nesting::IN_OUTPUT, Nesting::IN_SOURCE}) {
        Form form = nested_in(moves[0], around, nesting);
        if (take_cell(form, moves, *shuffle, fill)) return form;
      }
    }
  }
  return {};
}

Border take_border(const Move& leader, std::vector<Move>& moves, std::uint64_t fill) {
  Border border{.fill = fill};
  for (auto move = moves.begin() + 1; move != moves.end();) {
    const std::optional<Move> share =
        share_of_row(leader, std::span(leader.loops).subspan(1), *move);
    move = share && add_units(border, *share) ? moves.erase(move) : move + 1;
  }
  return border;
}

}  // namespace weft::cpu

#include "compute/copy/lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "compute/copy/codes.hpp"

namespace weft {
namespace {

constexpr Track kNowhere{.stride = 0};

// `positions` as the rest of a block, whole blocks, and the start of one; some may be empty.
std::array<Range, 3> cut_at_blocks(Range positions, const Track& track) {
  if (track.block == 1) return {positions};
  const std::int64_t whole = round_up(track.first + positions.begin, track.block) - track.first;
  const std::int64_t begin = std::min(whole, positions.end);
  const std::int64_t end = positions.end - (positions.end - begin) % track.block;
  return {{{positions.begin, begin}, {begin, end}, {end, positions.end}}};
}

// Each of `moves`, repeated over the positions of `piece`. A mask counts those by `field`.
void extend(const std::vector<Move>& moves, const Piece& piece, const Track& to,
            std::vector<Move>& extended, std::int64_t field = 0) {
  const Track& blocked = to.block > 1 ? to : piece.from;
  for (const Range part : cut_at_blocks(piece.positions, blocked)) {
    if (part.size() <= 0) continue;
    const std::int64_t from_start = piece.from.offset(part.begin);
    const std::int64_t to_start = to.offset(part.begin);
    const std::int64_t block = std::min(blocked.block, part.size());
    for (Move move : moves) {
      const auto add_loop = [&](std::int64_t extent, std::int64_t step) {
        if (extent == 1) return;
        move.loops.push_back({extent,
                              (piece.from.offset(part.begin + step) - from_start) * move.unit,
                              (to.offset(part.begin + step) - to_start) * move.unit, step * field});
      };
      move.from += from_start * move.unit;
      move.to += to_start * move.unit;
      add_loop(block, 1);
      add_loop(part.size() / block, block);
      extended.push_back(std::move(move));
    }
  }
}

std::vector<Move> one_element(DataType type, int input) {
  return {{input, static_cast<std::int64_t>(size_of(type)), 0, 0, {}}};
}

// The line's positions, extended to whole blocks of its source.
Range in_whole_blocks(const Line& line) {
  const Track& from = line.pieces[0].from;
  if (from.block == 1) return {0, line.length};
  return {-(from.first % from.block), round_up(from.first + line.length, from.block) - from.first};
}

// For a line that is all a middle piece and two borders of like stride.
std::optional<Fold> fold_of(const Line& line, std::int64_t unit, std::int64_t field) {
  if (line.pieces.size() != 3) return {};
  const auto shift = [&](std::size_t piece, std::int64_t position) {
    return (line.pieces[piece].from.offset(position) - line.pieces[1].from.offset(position)) * unit;
  };
  const std::int64_t slope = shift(0, 1) - shift(0, 0);
  if (std::ranges::any_of(line.pieces, [](const Piece& piece) { return piece.from.block > 1; }) ||
      line.pieces[0].positions.begin != 0 || line.pieces[2].positions.end != line.length ||
      shift(2, 1) - shift(2, 0) != slope) {
    return {};
  }
  return Fold{static_cast<std::uint32_t>(std::countr_zero<std::uint64_t>(field)),
              static_cast<std::uint32_t>(std::bit_ceil<std::uint64_t>(line.length) - 1),
              static_cast<std::uint32_t>(line.pieces[1].positions.begin),
              static_cast<std::uint32_t>(line.pieces[1].positions.end),
              slope,
              shift(0, 0),
              shift(2, 0)};
}

// A source with blocks has no fill, so a mask fills, skips or folds on all of its axes alike.
std::optional<MaskedMove> as_masked(const std::vector<Line>& lines, const TensorInfo& output) {
  std::vector<Move> moves = one_element(output.type, 0);
  Mask mask;
  std::vector<Fold> folds;
  std::int64_t field = 1;
  for (const Line& line : lines) {
    const std::optional<Fold> fold = fold_of(line, moves[0].unit, field);
    const auto& [inside, from] = line.pieces[fold ? 1 : 0];
    if ((line.pieces.size() > 1 && !fold) || inside.size() == 0) return {};
    const Range all = in_whole_blocks(line);
    const bool bordered = inside.size() < all.size();
    extend(std::exchange(moves, {}), {all, from}, line.to, moves, bordered ? field : 0);
    if (!bordered) continue;
    const auto top = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(all.size()));
    if (top > (std::int64_t{1} << 31) / field) return {};
    mask.begins += (top - (inside.begin - all.begin)) * field;
    mask.ends += (top - (inside.end - all.begin)) * field;
    mask.top_bits += top * field;
    mask.fills = inside.size() < line.length;
    if (fold) folds.push_back(*fold);
    field *= 2 * top;
  }
  if (field == 1 || moves[0].count() > 2 * output.count()) return {};
  if (!folds.empty() && std::ssize(folds) != std::popcount(mask.top_bits)) return {};
  if (std::ssize(folds) > MaskedMove::kMaxFolds) return {};
  return MaskedMove{simplified(moves[0]), mask, folds};
}

// Fills of what `moves` write.
std::vector<Move> as_fills(std::vector<Move> moves) {
  for (Move& move : moves) {
    move.input = Move::kFill;
    move.from = 0;
    for (Loop& loop : move.loops) loop.from = 0;
  }
  return moves;
}

}  // namespace

std::vector<Line> straight_lines(const Shape& shape, const Strides& from, const Strides& to) {
  std::vector<Line> lines;
  lines.reserve(shape.rank());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    lines.push_back({shape[axis], {to[axis]}, {{{0, shape[axis]}, {from[axis]}}}});
  }
  return lines;
}

void add_moves(CopyPlan& plan, std::vector<Line> lines, DataType type, int input) {
  std::vector<Move> copies = one_element(type, input);
  std::vector<Move> fills;
  // Outer axes go first, so that their borders are filled in whole rows.
  while (!lines.empty()) {
    const auto line = std::ranges::max_element(
        lines, {}, [](const Line& one) { return std::abs(one.to.stride); });
    const std::vector<Move> inside = std::exchange(copies, {});
    extend(std::exchange(fills, {}), {{0, line->length}, kNowhere}, line->to, fills);
    for (const Piece& piece : line->pieces) extend(inside, piece, line->to, copies);
    for (const Range border : {Range{0, line->pieces.front().positions.begin},
                               Range{line->pieces.back().positions.end, line->length}}) {
      if (border.size() > 0) extend(as_fills(inside), {border, kNowhere}, line->to, fills);
    }
    lines.erase(line);
  }
  for (Move& move : copies) plan.moves.push_back(simplified(std::move(move)));
  for (Move& move : fills) plan.moves.push_back(simplified(std::move(move)));
}

CopyPlan plan_of(std::vector<Line> lines, const TensorInfo& output, double fill) {
  CopyPlan plan{
      .moves = {}, .fill = repeated_code(output, fill), .masked = as_masked(lines, output)};
  add_moves(plan, std::move(lines), output.type);
  return plan;
}

}  // namespace weft

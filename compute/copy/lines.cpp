#include "compute/copy/lines.hpp"

#include <algorithm>
#include <array>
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

// Each of `moves`, repeated over the positions of `piece`.
void extend(const std::vector<Move>& moves, const Piece& piece, const Track& to,
            std::vector<Move>& extended) {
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
                              (to.offset(part.begin + step) - to_start) * move.unit});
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
  plan.lines.push_back(lines);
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
  CopyPlan plan{.moves = {}, .fill = repeated_code(output, fill)};
  add_moves(plan, std::move(lines), output.type);
  return plan;
}

}  // namespace weft

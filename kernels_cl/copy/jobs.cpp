#include "kernels_cl/copy/jobs.hpp"

#include <algorithm>
#include <numeric>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "copy.cl.hpp"
#include "move_table.cl.hpp"

namespace weft::opencl {
namespace {

std::int64_t knob(const char* name, std::int64_t value) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : value;
}

constexpr std::int64_t kWidestUnit = 16;
// Neighbouring work-items that together fill whole cache lines.
constexpr std::int64_t kNeighbours = 64;

// The units that one work-item moves.
std::int64_t depth_of(std::int64_t unit) {
  return std::clamp<std::int64_t>(knob("FLIGHT", 32) / unit, 1, knob("MAXD", 16));
}

// The side of a transposed square, which takes at most 17 KiB of local memory.
std::int64_t side_of(std::int64_t unit) { return unit == 8 ? 32 : 64; }

// The outermost loop that splits `depth` ways with little waste, or else the longest.
std::size_t loop_to_share(const Move& move, std::int64_t depth) {
  for (std::size_t i = move.loops.size(); i-- > 0;) {
    if (move.loops[i].extent % depth == 0 || move.loops[i].extent >= 8 * depth) return i;
  }
  return std::ranges::max_element(move.loops, {}, &Loop::extent) - move.loops.begin();
}

Job copy_job(Move move) {
  if (move.loops.empty()) move.loops.emplace_back();
  const std::int64_t depth = depth_of(move.unit);
  const std::size_t shared = loop_to_share(move, depth);
  Loop& loop = move.loops[shared];
  std::int64_t spacing = ceil_div(loop.extent, depth);
  if (shared == 0 && spacing > 8 * kNeighbours) spacing = round_up(spacing, kNeighbours);
  const TableShare share{spacing * loop.from,
                         spacing * loop.to,
                         static_cast<std::uint32_t>(shared),
                         static_cast<std::uint32_t>(loop.extent),
                         static_cast<std::uint32_t>(spacing),
                         0};
  loop.extent = spacing;
  Job job{message("copy_{}", move.unit), false, table_entry(move)};
  job.entry.shares[0] = share;
  return job;
}

// For a move whose two sides are dense along different loops, both fairly long.
std::optional<Job> transpose_job(Move move) {
  constexpr std::int64_t kShortestSide = 16;
  const std::optional<std::size_t> across = move.find_loop(&Loop::from, move.unit);
  if (move.unit > 8 || !across || *across == 0 || move.loops[0].to != move.unit) return {};
  if (std::min(move.loops[0].extent, move.loops[*across].extent) < kShortestSide) return {};
  move.bring_forward(*across, 1);
  const std::int64_t side = side_of(move.unit);
  const auto in_squares = [&](std::uint32_t index) {
    const Loop loop = move.loops[index];
    move.loops[index] = {ceil_div(loop.extent, side), loop.from * side, loop.to * side};
    return TableShare{loop.from, loop.to, index, static_cast<std::uint32_t>(loop.extent), 1, 0};
  };
  const TableShare shares[] = {in_squares(1), in_squares(0)};
  Job job{message("transpose_{}", move.unit), true, table_entry(move)};
  std::ranges::copy(shares, job.entry.shares);
  return job;
}

// Work-items follow the output. Where that skips through the source, the short loops that read
// what it skips come next, so that the same group finds those cache lines. Returns any leftover.
std::optional<Move> keep_source_lines_together(Move& move) {
  if (move.loops.size() < 2) return {};
  const std::int64_t skip = std::abs(move.loops[0].from);
  const auto between = [&](const Loop& loop) { return std::abs(loop.from) < skip; };
  if (std::ranges::none_of(move.loops, between)) return {};
  if (knob("SOURCE", 0)) {
    std::ranges::sort(move.loops, {}, [](const Loop& loop) { return std::abs(loop.from); });
    return {};
  }
  if (move.loops[0].extent < 8) return {};
  std::optional<Move> leftover;
  if (move.loops[0].extent >= 2 * kNeighbours) leftover = move.cut(0, kNeighbours);
  std::size_t place = 1;
  for (std::size_t i = 1; i < move.loops.size(); ++i) {
    if (between(move.loops[i])) move.bring_forward(i, place++);
  }
  return leftover;
}

}  // namespace

Program copy_program() {
  Program program{kMoveTableCl, kCopyCl};
  for (std::int64_t unit = 1; unit <= kWidestUnit; unit *= 2) {
    program.define(message("DEPTH_{}", unit), depth_of(unit));
    program.define(message("SIDE_{}", unit), side_of(unit));
  }
  return program;
}

std::int64_t widest_unit(const std::vector<Move>& moves) {
  std::int64_t unit = kWidestUnit;
  for (const Move& move : moves) {
    unit = std::gcd(std::gcd(unit, move.run_bytes()), std::gcd(move.from, move.to));
    for (std::size_t i = 1; i < move.loops.size(); ++i) {
      unit = std::gcd(unit, std::gcd(move.loops[i].from, move.loops[i].to));
    }
  }
  return unit;
}

std::vector<Job> plan_jobs(std::vector<Move> moves, std::int64_t unit) {
  std::vector<Job> jobs;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Move move = widened(std::move(moves[i]), unit);
    if (std::optional<Job> job = transpose_job(move)) {
      jobs.push_back(*std::move(job));
      continue;
    }
    if (const auto leftover = keep_source_lines_together(move))
      moves.push_back(simplified(*leftover));
    jobs.push_back(copy_job(std::move(move)));
  }
  return jobs;
}

}  // namespace weft::opencl

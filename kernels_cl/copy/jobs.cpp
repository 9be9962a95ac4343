#include "kernels_cl/copy/jobs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kernels_cl/copy/item_job.hpp"

namespace weft::opencl {

namespace {

using enum CopyForm::Kind;

// What divides each offset that `move` visits on one side, leaving out its first loops.
std::int64_t alignment_of(const Move& move, Side side, std::size_t skipped = 0) {
  std::int64_t alignment = side == &Loop::from ? move.from : move.to;
  for (std::size_t i = skipped; i < move.loops.size(); ++i) {
    alignment = std::gcd(alignment, move.loops[i].*side);
  }
  return alignment;
}

std::int64_t common_unit(const std::vector<Move>& moves, std::int64_t unit) {
  for (const Move& move : moves) {
    unit = std::gcd(unit, move.run_bytes());
    for (const Side side : {&Loop::from, &Loop::to})
      unit = std::gcd(unit, alignment_of(move, side, 1));
  }
  return unit;
}

// A tile of at most 17 KiB. It is tall unless the output's rows are short, since each end of a row
// may be a partly written sector.
CopyForm tile_for(std::int64_t unit, std::int64_t lanes, std::int64_t width, std::int64_t height) {
  const auto fitting = [&](std::int64_t units, std::int64_t most) {
    const auto words = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(units / lanes));
    return std::clamp<std::int64_t>(words, 16, most);
  };
  const std::int64_t squares = (unit == 8 ? 1024 : 4096) / lanes;
  CopyForm form{.kind = TRANSPOSE, .unit = unit, .lanes = lanes};
  form.height = fitting(height, squares / fitting(width, 32));
  form.width = squares / form.height;
  return form;
}

// For a move whose two sides are dense along different loops, both fairly long. Narrow units go in
// words if all rows start and end on those.
std::optional<Job> transpose_job(Move move, std::int64_t widest) {
  constexpr std::int64_t kShortestSide = 16;
  const std::optional<std::size_t> across = move.find_loop(&Loop::from, move.unit);
  if (move.unit > 8 || !across || *across == 0 || move.loops[0].to != move.unit) return {};
  move.bring_forward(*across, 1);
  const Loop down = move.loops[0];
  const Loop along = move.loops[1];
  if (std::min(down.extent, along.extent) < kShortestSide) return {};
  std::int64_t alignment =
      std::gcd(alignment_of(move, &Loop::from, 2), alignment_of(move, &Loop::to, 2));
  for (const std::int64_t bytes :
       {widest, down.from, along.to, down.extent * move.unit, along.extent * move.unit}) {
    alignment = std::gcd(alignment, bytes);
  }
  const bool in_words = move.unit < CopyForm::kWord && alignment % CopyForm::kWord == 0;
  const CopyForm form =
      tile_for(move.unit, in_words ? CopyForm::kWord / move.unit : 1, along.extent, down.extent);
  const TableShare shares[] = {share_adjacent_steps(move, 1, form.width * form.lanes),
                               share_adjacent_steps(move, 0, form.height * form.lanes)};
  Job job{form, table_entry(move)};
  std::ranges::copy(shares, job.entry.shares);
  return job;
}

// Takes from `move` the short loops that are dense on the side of the records, and not on the
// other.
std::vector<Loop> take_record(Move& move, Side planes, Side records) {
  std::vector<Loop> record;
  for (std::int64_t ways = 1; const auto next = move.find_loop(records, ways * move.unit);) {
    const Loop loop = move.loops[*next];
    std::int64_t taken = std::min(TableMove::kMaxPlanes / ways, loop.extent);
    while (loop.extent % taken != 0) --taken;
    if (taken == 1 || loop.*planes == move.unit) break;
    move.cut(*next, taken);
    record.push_back(move.take_loop(*next));
    ways *= taken;
  }
  return record;
}

// For a move between a few planes and their records, both aligned.
std::optional<Jobs> interleaving_jobs(Move move, CopyForm::Kind kind, std::int64_t widest) {
  constexpr std::int64_t kShortestRow = 8;
  const Side planes = kind == INTERLEAVE ? &Loop::from : &Loop::to;
  const Side records = kind == INTERLEAVE ? &Loop::to : &Loop::from;
  if (move.unit > CopyForm::kWord) return {};
  const std::vector<std::int64_t> offsets = offsets_of(take_record(move, planes, records), planes);
  const std::int64_t ways = std::ssize(offsets);
  const std::int64_t lanes = CopyForm::kWord / move.unit;
  const std::int64_t record_alignment = CopyForm::kWord * (ways == 3 ? 1 : ways);
  const std::optional<std::size_t> dense = move.find_loop(planes, move.unit);
  if (ways == 1 || !dense || record_alignment > widest) return {};

  Loop& row = move.loops[*dense];
  if (row.extent < kShortestRow || row.extent % lanes != 0) return {};
  if (lanes > 1 && row.*records != ways * move.unit) return {};
  // Three whole words would be three scattered stores, where plain units make dense ones.
  if (lanes == 1 && ways == 3 && kind == INTERLEAVE) return {};
  row = row.by(lanes, row.extent / lanes);
  const auto in_words = [](std::int64_t offset) { return offset % CopyForm::kWord == 0; };
  if (!std::ranges::all_of(offsets, in_words) || !in_words(alignment_of(move, planes)) ||
      alignment_of(move, records) % record_alignment != 0) {
    return {};
  }
  Job job = item_job({kind, move.unit, ways}, simplified(move),
                     kind == INTERLEAVE ? Steps::ADJACENT : Steps::SPREAD);
  std::ranges::copy(offsets, job.entry.planes);
  return Jobs{{job}, record_alignment};
}

}  // namespace

Jobs plan_jobs(std::vector<Move> moves, std::int64_t widest) {
  const std::int64_t unit = common_unit(moves, widest);
  const Steps steps = moves.size() == 1 ? Steps::ADJACENT : Steps::SPREAD;
  Jobs jobs{{}, unit};
  for (Move& move : moves) {
    move = widened(std::move(move), unit);
    if (const std::optional<Job> tiles = transpose_job(move, widest)) {
      jobs.list.push_back(*tiles);
      jobs.alignment = std::max(jobs.alignment, tiles->form.word());
    } else {
      jobs.list.push_back(item_job({UNITS, unit}, move, steps));
    }
  }
  // The other forms take only a lone move, so that a plan stays one launch.
  if (moves.size() != 1 || jobs.list[0].form.kind == TRANSPOSE) return jobs;
  std::optional<Jobs> better = interleaving_jobs(moves[0], INTERLEAVE, widest);
  if (!better) better = interleaving_jobs(moves[0], DEINTERLEAVE, widest);
  return better.value_or(jobs);
}

}  // namespace weft::opencl

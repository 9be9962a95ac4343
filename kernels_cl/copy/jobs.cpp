#include "kernels_cl/copy/jobs.hpp"

#include <algorithm>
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

// Unless the mask would force narrow units on moves that could have wider ones.
std::optional<Jobs> masked_jobs(const MaskedMove& masked, std::int64_t unmasked_unit,
                                std::int64_t widest) {
  const std::int64_t unit = common_unit({masked.move}, widest);
  // Measured on an H100, folds pay for units of two and four bytes.
  if (!masked.folds.empty() && (unit == 1 || unit > CopyForm::kWord || unit != unmasked_unit)) {
    return {};
  }
  if (unit < std::min(unmasked_unit, CopyForm::kWord) || masked.move.count() > kMaxElements)
    return {};
  Job job = item_job({.kind = UNITS, .unit = unit, .masked = true, .folded = !masked.folds.empty()},
                     widened(masked.move, unit), Steps::ADJACENT);
  const Mask& mask = masked.mask;
  job.entry.mask = {mask.begins, mask.ends, mask.top_bits, mask.fills ? 1U : 0U};
  std::ranges::copy(masked.folds, job.entry.folds);
  return Jobs{{job}, unit};
}

// For a move whose two sides are dense along different loops, both fairly long.
std::optional<Job> transpose_job(Move move) {
  constexpr std::int64_t kShortestSide = 16;
  const std::optional<std::size_t> across = move.find_loop(&Loop::from, move.unit);
  if (move.unit > 8 || !across || *across == 0 || move.loops[0].to != move.unit) return {};
  if (std::min(move.loops[0].extent, move.loops[*across].extent) < kShortestSide) return {};
  move.bring_forward(*across, 1);
  const CopyForm form{TRANSPOSE, move.unit};
  const TableShare shares[] = {share_adjacent_steps(move, 1, form.side()),
                               share_adjacent_steps(move, 0, form.side())};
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

Jobs plan_jobs(const CopyPlan& plan, std::int64_t widest) {
  const std::int64_t unit = common_unit(plan.moves, widest);
  const Steps steps = plan.moves.size() == 1 ? Steps::ADJACENT : Steps::SPREAD;
  Jobs jobs{{}, unit};
  for (const Move& narrow : plan.moves) {
    const Move move = widened(narrow, unit);
    const std::optional<Job> squares = transpose_job(move);
    jobs.list.push_back(squares ? *squares : item_job({UNITS, unit}, move, steps));
  }
  if (jobs.list.empty() || jobs.list[0].form.kind == TRANSPOSE) return jobs;

  // The other forms take a plan whole, so that it stays one launch.
  std::optional<Jobs> better;
  if (plan.masked) {
    better = masked_jobs(*plan.masked, unit, widest);
  } else if (plan.moves.size() == 1) {
    const Move move = widened(plan.moves[0], unit);
    better = interleaving_jobs(move, INTERLEAVE, widest);
    if (!better) better = interleaving_jobs(move, DEINTERLEAVE, widest);
  }
  return better.value_or(jobs);
}

}  // namespace weft::opencl

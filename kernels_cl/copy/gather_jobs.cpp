#include "kernels_cl/copy/gather_jobs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "compute/arithmetic.hpp"

namespace weft::opencl {
namespace {

// Tried on an H200. A sector that is written in parts costs a read.
constexpr std::int64_t kSectorBytes = 32;
// Words that neighbouring work-items write in one piece.
constexpr std::int64_t kNeighbours = 32;
// A stretch of so many units has little to lose at its ends.
constexpr std::int64_t kLongStretch = 512;
// One of so many words is shared out in pieces of `kNeighbours`, if other loops read its gaps.
constexpr std::int64_t kLeastCutWords = 128;
// Between a work-item's steps, at least.
constexpr std::int64_t kStepWords = 1024;
// Fewer work-items on a compute unit cannot hide the memory's latency.
constexpr std::int64_t kItemsPerUnit = 256;

// The loop that work-items step along, and what divides the distance of those steps in the output.
struct Steps {
  Loop loop;
  std::int64_t alignment;
  std::optional<Move> leftover = {};
};

// Takes from `move` steps that all start equally far into `alignment` bytes. In the source they
// must fit 32 bits.
std::optional<Steps> take_steps(Move& move, const CopyForm& form, std::int64_t alignment) {
  const auto period = [&](const Loop& loop) { return alignment / std::gcd(alignment, loop.to); };
  const auto room = [&](const Loop& loop) { return loop.extent / period(loop) / form.depth(); };
  const auto roomiest = std::ranges::max_element(move.loops, {}, room);
  if (roomiest == move.loops.end() || room(*roomiest) == 0) return {};
  const std::int64_t wanted = ceil_div(kStepWords * form.word(), period(*roomiest) * roomiest->to);
  const std::int64_t apart = period(*roomiest) * std::min(wanted, room(*roomiest));
  if (std::abs(apart * roomiest->from) > INT32_MAX) return {};
  const std::size_t index = roomiest - move.loops.begin();
  std::optional<Move> leftover = move.cut(index, apart * form.depth());
  move.cut(index, apart);
  return Steps{move.take_loop(index + 1), alignment, std::move(leftover)};
}

Steps choose_steps(Move& move, const CopyForm& form, const DeviceInfo& device) {
  const std::int64_t items = move.bytes() / form.word() / form.depth();
  std::optional<Steps> steps;
  if (device.is_cpu || items >= device.compute_units * kItemsPerUnit) {
    steps = take_steps(move, form, kSectorBytes);
    if (!steps) steps = take_steps(move, form, form.word());
  }
  return steps.value_or(Steps{{}, kSectorBytes});
}

// Whether `loop` reads the few gaps that `around` leaves in the source.
bool fills_gaps(const Loop& loop, const Loop& around) {
  constexpr std::int64_t kFewSteps = 16;
  return loop.extent <= kFewSteps && std::abs(loop.from) < std::abs(around.from);
}

// Takes from `move` the first loops, which write a dense stretch of the output. A long one ends
// before a loop that reads its gaps.
Move take_stretch(Move& move) {
  Move stretch{move.input, move.unit, 0, 0, {}};
  while (!move.loops.empty() && move.loops[0].to == stretch.bytes()) {
    const bool is_long = stretch.count() >= kLongStretch;
    if (is_long && fills_gaps(move.loops[0], stretch.loops.back())) break;
    stretch.loops.push_back(move.take_loop(0));
  }
  return stretch;
}

// Adds the two loops that count a stretch's words. Between them go those that read its gaps, so
// that one group uses all of the lines that it fetches. Returns the place of the second.
std::size_t add_word_loops(Move& move, const Move& stretch, std::int64_t words) {
  std::size_t between = 0;
  for (std::size_t i = 0; i < move.loops.size() && !stretch.loops.empty(); ++i) {
    if (fills_gaps(move.loops[i], stretch.loops.back())) move.bring_forward(i, between++);
  }
  const std::int64_t together = between > 0 && words >= kLeastCutWords ? kNeighbours : words;
  move.loops.insert(move.loops.begin() + between, {ceil_div(words, together)});
  move.loops.insert(move.loops.begin(), {together});
  return between + 1;
}

// The top bit of the field that `step` changes, if any.
std::uint32_t top_bit_of(const Loop& step, const Mask& mask) {
  if (step.position == 0) return 0;
  const auto below = std::bit_width<std::uint64_t>(std::abs(step.position)) - 1;
  return 1U << (below + std::countr_zero(mask.top_bits >> below));
}

}  // namespace

bool suits_gather(const Move& move) {
  constexpr std::int64_t kShortestStretch = 32;
  Move rest = move;
  return move.unit <= CopyForm::kWord && take_stretch(rest).count() >= kShortestStretch;
}

void add_gather_jobs(std::vector<Job>& jobs, MaskedMove masked, const DeviceInfo& device) {
  Move& move = masked.move;
  // Measured on an H100: more lanes cost more, in finding their sources, than a wider store saves.
  const CopyForm form{.kind = CopyForm::Kind::GATHER,
                      .unit = move.unit,
                      .masked = masked.mask.top_bits != 0,
                      .folded = !masked.folds.empty(),
                      .lanes = move.unit == 1 ? 4 : 2};
  const Steps steps = choose_steps(move, form, device);
  const Move stretch = take_stretch(move);
  const std::int64_t alignment = stretch.count() >= kLongStretch ? steps.alignment : form.word();
  // Only a run knows how far before the stretch its first word starts.
  const std::int64_t covered = round_up(stretch.bytes() + alignment - form.unit, alignment);
  const std::size_t second = add_word_loops(move, stretch, covered / form.word());

  TableMove entry = table_entry(move);
  entry.shares[0].pitch = 1;
  entry.shares[1].loop = second;
  entry.shares[1].pitch = move.loops[0].extent;
  entry.stretch.step = table_loop(steps.loop);
  entry.stretch.step_bit = top_bit_of(steps.loop, masked.mask);
  entry.stretch.length = stretch.count();
  entry.stretch.alignment = alignment;
  entry.stretch.first_loop = entry.stretch.end_loop = move.loops.size();
  for (const Loop& loop : simplified(stretch).loops)
    entry.loops[entry.stretch.end_loop++] = table_loop(loop);
  set_mask(entry, masked);
  jobs.push_back({form, entry});
  if (!steps.leftover) return;
  move = simplified(*steps.leftover);
  add_gather_jobs(jobs, std::move(masked), device);
}

}  // namespace weft::opencl

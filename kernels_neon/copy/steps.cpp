#include "kernels_neon/copy/steps.hpp"

#include <algorithm>
#include <utility>

#include "kernels_neon/copy/border.hpp"
#include "kernels_neon/copy/buffered.hpp"
#include "kernels_neon/copy/ends.hpp"

namespace weft::cpu {
namespace {

// A kernel should get a loop of this many steps, to be worth its call.
constexpr std::int64_t kLongLoop = 8;
// Around rows shorter than this, that loop should be the innermost.
constexpr std::int64_t kTinyRowBytes = 16;
// So too if the innermost does less than this, in a move that fits the caches. Measured on Zen 4.
constexpr std::int64_t kTinyLoopBytes = 96;
// What the short loops then revisit should stay in the first-level cache.
constexpr std::int64_t kRevisitedBytes = 8 << 10;
// Reading this much again costs less than writing out of order. Measured on Zen 5.
constexpr std::int64_t kRereadBytes = 128 << 10;

// Measured on Zen 5. Prefetching costs up to a tenth in the last cache, and gains a fifth beyond
// it. Masked accesses need it sooner, because the hardware's prefetchers do not follow them.
// Long runs need it later, but gain in the last cache too.
constexpr std::int64_t kLeastFetchedBytes = 12 << 20;
constexpr std::int64_t kLeastFetchedMaskedBytes = 2 << 20;
constexpr std::int64_t kLeastFetchedStreamBytes = 24 << 20;
constexpr std::int64_t kAheadBytes = 2 << 10;
constexpr std::int64_t kFewestLookaheads = 6;  // In one loop, since the last misses its mark.

// A fill has no source to go by, so it nests its loops as `leader` does those of like stride.
void follow(const std::vector<Loop>& leader, Move& fill) {
  const auto place_of = [&](const Loop& loop) {
    const auto likeness = [&](const Loop& other) { return other.to <= loop.to ? other.to : 0; };
    return std::ranges::max_element(leader, {}, likeness) - leader.begin();
  };
  for (std::size_t next = 1; next < fill.loops.size(); ++next) {
    const auto first =
        std::ranges::min_element(fill.loops.begin() + next, fill.loops.end(), {}, place_of);
    fill.bring_forward(first - fill.loops.begin(), next);
  }
}

// Moves part of the first long loop inside the short ones, where the kernel runs it.
void give_kernel_a_long_loop(Form& form, bool merges_stores) {
  const std::vector<Loop>& loops = form.move.loops;
  std::int64_t bytes = form.step_bytes() * loops[0].extent;
  const bool follows_output =
      loops.size() > 2 && loops[1].to == bytes && loops[2].extent >= kLongLoop;
  if (merges_stores && follows_output && bytes >= kTinyRowBytes) return;
  const bool tiny_loop = loops.size() > 1 && bytes * loops[1].extent < kTinyLoopBytes;
  const std::size_t place = bytes < kTinyRowBytes || (tiny_loop && form.fits_caches()) ? 1 : 2;
  std::size_t first = 1;
  while (first < loops.size() && loops[first].extent < kLongLoop) bytes *= loops[first++].extent;
  if (first <= place || first == loops.size() || bytes * kLongLoop > kRevisitedBytes) return;
  const std::int64_t fitting =
      std::max(kRevisitedBytes / std::max(bytes, loops[first].to), 2 * kLongLoop);
  if (loops[first].extent >= 2 * fitting) form.cut(first, fitting);
  form.move.bring_forward(first, place);
}

// What the kernel of the first move can do of the others.
Border border_of_leader(Form& form, std::vector<Move>& moves, std::uint64_t fill) {
  if (const std::optional<Border> ends = take_ends(form, moves, fill)) return *ends;
  return form.takes_border ? take_border(form.move, moves, fill) : take_tail(form);
}

// Some steps of the first loop that is long enough for most of them to stay inside it.
Loop lookahead_of(const Form& form, bool fetches) {
  constexpr Loop kNone{.extent = 0};
  std::int64_t bytes = form.step_bytes();
  std::int64_t least = form.masks ? kLeastFetchedMaskedBytes : kLeastFetchedBytes;
  if (form.streams) least = fetches ? 0 : kLeastFetchedStreamBytes;
  if (form.bytes() < least) return kNone;
  for (const Loop& loop : form.move.loops) {
    const std::int64_t steps = ceil_div(kAheadBytes, bytes);
    if (loop.extent >= kFewestLookaheads * steps) return loop.by(steps, 1);
    bytes *= loop.extent;
  }
  return kNone;
}

}  // namespace

Step::Step(Form form, const Border& border, bool fetches)
    : form_(std::move(form)), border_(border), ahead_(lookahead_of(form_, fetches)) {
  std::vector<Loop>& loops = form_.move.loops;
  if (loops.size() < 3) loops.resize(3);
  row_count_ = form_.move.count() / loops[0].extent;
}

void Step::run(const std::byte* input, std::byte* output, Range rows) const {
  const Move& move = form_.move;
  const Loop* loops = move.loops.data();
  Block block{input + move.from, output + move.to,    loops[0], loops[1],
              loops[2],          form_.pattern.get(), &border_, ahead_};
  std::int64_t indices[Move::kMaxLoops];
  if (rows.size() == 0) return;
  std::int64_t before = rows.begin;
  for (std::size_t i = 1; i < move.loops.size(); ++i) {
    const bool carries = before >= loops[i].extent;
    indices[i] = carries ? before % loops[i].extent : before;
    before = carries ? before / loops[i].extent : 0;
    block.from += indices[i] * loops[i].from;
    block.to += indices[i] * loops[i].to;
  }
  // Adds to the indices as to the digits of a number, from loop `i` outwards.
  const auto advance = [&](std::size_t i, std::int64_t steps) {
    for (; steps > 0; ++i) {
      const std::int64_t extent = loops[i].extent;
      const std::int64_t sum = indices[i] + steps;
      steps = sum < extent ? 0 : sum == extent ? 1 : sum / extent;
      const std::int64_t change = sum - steps * extent - indices[i];
      indices[i] += change;
      block.from += change * loops[i].from;
      block.to += change * loops[i].to;
    }
  };
  for (std::int64_t left = rows.size();;) {
    block.rows.extent = std::min(loops[1].extent - indices[1], left);
    const bool whole = block.rows.extent == loops[1].extent;
    block.layers.extent = whole ? loops[2].extent - indices[2] : 1;
    if (block.layers.extent * block.rows.extent > left)
      block.layers.extent = left / block.rows.extent;
    form_.buffered ? form_.buffered->run(block) : form_.kernel(block);
    left -= block.rows.extent * block.layers.extent;
    if (left == 0) return;
    whole ? advance(2, block.layers.extent) : advance(1, block.rows.extent);
  }
}

std::vector<Step> plan_steps(std::vector<Move> moves, const CopyKernels& kernels,
                             std::uint64_t fill, bool fetches) {
  // The largest goes first, and brings each band into the cache in one sweep.
  if (!moves.empty()) std::swap(moves[0], *std::ranges::max_element(moves, {}, &Move::bytes));
  std::vector<Loop> leader;
  std::vector<Step> steps;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const std::optional<Form> cell =
        i == 0 ? take_bordered_cell(moves, kernels, fill) : std::nullopt;
    Form form = cell ? *cell : choose_form(moves[i], kernels, i == 0 && moves.size() > 1);
    if (form.square_bytes > 0 && !form.bears_crowding) {
      form = buffered_form(moves[i], form.square_bytes, kernels).value_or(std::move(form));
    }
    order_for_caches(form.move, 1, kRereadBytes);
    if (i == 0) {
      leader = form.within;
      leader.insert(leader.end(), form.move.loops.begin(), form.move.loops.end());
    } else if (form.move.input == Move::kFill) {
      follow(leader, form.move);
    }
    if (!cell && !form.buffered) give_kernel_a_long_loop(form, kernels.merges_stores);
    for (Move& leftover : std::exchange(form.leftovers, {})) moves.push_back(std::move(leftover));
    const Border border = i == 0 ? border_of_leader(form, moves, fill) : take_tail(form);
    steps.emplace_back(std::move(form), border, fetches);
  }
  return steps;
}

}  // namespace weft::cpu

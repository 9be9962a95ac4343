#include "kernels_neon/copy/steps.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace weft::cpu {
namespace {

// A loop of fewer steps costs more than short rows do.
constexpr std::int64_t kShortLoop = 8;
// What several short loops revisit should stay in the first-level cache.
constexpr std::int64_t kRevisitedBytes = 8 << 10;

// Nests the loops around the row so that both sides are walked in few streams: next comes the loop
// with the least stride in the source, or the one in the output, whichever is shorter.
void order_for_caches(Move& move) {
  for (std::size_t next = 1; next < move.loops.size(); ++next) {
    const auto rest = std::span(move.loops).subspan(next);
    const auto in_output = std::ranges::min_element(rest, {}, &Loop::to);
    const auto in_source =
        std::ranges::min_element(rest, {}, [](const Loop& loop) { return std::abs(loop.from); });
    const bool by_source = move.input != Move::kFill && in_source->extent < in_output->extent;
    move.bring_forward(next + ((by_source ? in_source : in_output) - rest.begin()), next);
  }
}

// Puts part of the first long loop right around a short row.
void lengthen_inner_loop(Form& form) {
  std::int64_t bytes = form.step_bytes() * form.move.loops[0].extent;
  for (std::size_t i = 1; i < form.move.loops.size(); ++i) {
    const std::int64_t extent = form.move.loops[i].extent;
    const std::int64_t fitting = kRevisitedBytes / bytes;
    if (fitting < kShortLoop || (i == 1 && extent >= kShortLoop)) return;
    if (extent < kShortLoop) {
      bytes *= extent;
      continue;
    }
    if (extent >= 2 * fitting) form.cut(i, fitting);
    form.move.bring_forward(i, 1);
    return;
  }
}

}  // namespace

Step::Step(Form form) : form_(std::move(form)) {
  std::vector<Loop>& loops = form_.move.loops;
  if (loops.size() < 3) loops.resize(3);
  row_count_ = form_.move.count() / loops[0].extent;
}

void Step::run(const std::byte* input, std::byte* output, Range rows) const {
  const Move& move = form_.move;
  const std::vector<Loop>& loops = move.loops;
  while (rows.begin < rows.end) {
    Block block{input + move.from, output + move.to, loops[0],
                loops[1],          loops[2],         form_.pattern.get()};
    std::int64_t rest = rows.begin;
    for (std::size_t i = 1; rest > 0; ++i) {
      const std::int64_t index = rest % loops[i].extent;
      rest /= loops[i].extent;
      block.from += index * loops[i].from;
      block.to += index * loops[i].to;
      if (i == 1) block.rows.extent -= index;
      if (i == 2) block.layers.extent -= index;
    }
    block.rows.extent = std::min(block.rows.extent, rows.size());
    block.layers.extent = block.rows.extent < loops[1].extent
                              ? 1
                              : std::min(block.layers.extent, rows.size() / loops[1].extent);
    form_.kernel(block);
    rows.begin += block.rows.extent * block.layers.extent;
  }
}

std::vector<Step> plan_steps(std::vector<Move> moves, const CopyKernels& kernels) {
  std::vector<Step> steps;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Form form = choose_form(std::move(moves[i]), kernels);
    order_for_caches(form.move);
    lengthen_inner_loop(form);
    for (Move& leftover : std::exchange(form.leftovers, {})) moves.push_back(std::move(leftover));
    steps.emplace_back(std::move(form));
  }
  return steps;
}

}  // namespace weft::cpu

#include "kernels_neon/copy/forms.hpp"

#include <bit>

namespace weft::cpu {
namespace {

// Any move can be done run by run, if only with runs of one unit.
Form run_form(const Move& move, const CopyKernels& kernels) {
  Form form{move};
  std::vector<Loop>& loops = form.move.loops;
  if (move.run_bytes() == move.unit) loops.insert(loops.begin(), {1, move.unit, move.unit});
  form.limit_row();
  form.name = "runs";
  form.kernel = kernels.for_runs_of(loops[0].extent * move.unit);
  form.takes_border = loops[0].extent * move.unit >= CopyKernels::kShortestBorderedRun;
  return form;
}

// Short fills are runs too, which all read the same bytes.
std::optional<Form> repeat_form(const Move& move, const UnitKernels& kernels) {
  if (move.loops.empty() || move.loops[0].from != 0 || move.loops[0].to != move.unit) return {};
  const std::int64_t shortest = move.input == Move::kFill ? CopyKernels::kLongestShortRun : 16;
  if (move.loops[0].extent * move.unit < shortest) return {};
  Form form{.move = move, .name = "repeats", .kernel = kernels.repeat};
  form.limit_row();
  return form;
}

}  // namespace

std::int64_t Form::step_bytes() const {
  std::int64_t bytes = move.unit;
  for (const Loop& loop : within) bytes *= loop.extent;
  return bytes;
}

void Form::cut(std::size_t loop, std::int64_t extent) {
  if (std::optional<Move> leftover = move.cut(loop, extent)) {
    leftover->loops.insert(leftover->loops.end(), within.begin(), within.end());
    leftovers.push_back(simplified(*std::move(leftover)));
  }
}

void Form::limit_row(std::int64_t bytes) {
  const auto extent = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(bytes / step_bytes()));
  if (move.loops[0].extent >= 2 * extent) cut(0, extent);
}

Form choose_form(Move move, const CopyKernels& kernels) {
  if (const std::int64_t run = move.run_bytes(); run == 2 || run == 4 || run == 8) {
    move = widened(std::move(move), run);
  }
  const UnitKernels& of_unit = *kernels.units[std::countr_zero<std::uint64_t>(move.unit)];
  std::optional<Form> form = repeat_form(move, of_unit);
  if (!form && move.input != Move::kFill) {
    form = tile_form(move, of_unit);
    if (!form) form = shuffle_form(move, kernels);
  }
  return form ? *std::move(form) : run_form(move, kernels);
}

}  // namespace weft::cpu

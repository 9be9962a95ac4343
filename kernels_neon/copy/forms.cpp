#include "kernels_neon/copy/forms.hpp"

#include <algorithm>
#include <bit>

#include "compute/arithmetic.hpp"

namespace weft::cpu {
namespace {

// No shuffle beats runs as long as this.
constexpr std::int64_t kLongRunBytes = 128;

// Any move can be done run by run, if only with runs of one unit.
Form run_form(const Move& move, const CopyKernels& kernels) {
  Form form{move};
  std::vector<Loop>& loops = form.move.loops;
  if (move.run_bytes() == move.unit) loops.insert(loops.begin(), {1, move.unit, move.unit});
  form.limit_row();
  const std::int64_t bytes = loops[0].extent * move.unit;
  const std::int64_t piece = std::min<std::int64_t>(std::bit_floor<std::uint64_t>(bytes), 32);
  form.name = "runs";
  form.kernel = kernels.for_runs_of(bytes);
  form.takes_border = bytes >= CopyKernels::kShortestBorderedRun;
  if (kernels.merges_stores && bytes >= CopyKernels::kShortestEndedRun) form.ends = End::of_run();
  form.streams = bytes > CopyKernels::kLongestShortRun;
  form.cost = cost_per_byte(bytes, 1, 2 * static_cast<double>(ceil_div(bytes, piece)), piece);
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

// In accesses of 32 bytes or less. Measured on Zen 4.
double cost_per_byte(std::int64_t row_bytes, std::int64_t turns, double accesses,
                     std::int64_t vector_bytes) {
  constexpr double kWideAccess = 2.2;
  constexpr double kTurn = 0.5;
  constexpr double kRow = 1.5;
  const double turn = accesses * (vector_bytes > 32 ? kWideAccess : 1) + kTurn;
  return (static_cast<double>(turns) * turn + kRow) / static_cast<double>(row_bytes);
}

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

Form choose_form(Move move, const CopyKernels& kernels, bool bordered) {
  if (const std::int64_t run = move.run_bytes(); run == 2 || run == 4 || run == 8) {
    move = widened(std::move(move), run);
  }
  const UnitKernels& of_unit = *kernels.units[std::countr_zero<std::uint64_t>(move.unit)];
  if (std::optional<Form> repeats = repeat_form(move, of_unit)) return *std::move(repeats);
  Form best = run_form(move, kernels);
  if (move.input == Move::kFill || move.run_bytes() >= kLongRunBytes) return best;
  if (std::optional<Form> tiles = tile_form(move, of_unit)) {
    if (bordered && (tiles->takes_border || tiles->ends)) return *std::move(tiles);
    best = *std::move(tiles);
  }
  return shuffle_form(move, kernels, best.cost).value_or(std::move(best));
}

}  // namespace weft::cpu

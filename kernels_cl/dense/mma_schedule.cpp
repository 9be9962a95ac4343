#include "kernels_cl/dense/mma_schedule.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/strips.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/runtime/extensions.hpp"

namespace weft::opencl::dense {
namespace {

constexpr std::int64_t kShortestSplit = 96;
constexpr double kCyclesPerShare = 0.4;  // Of one sum, for one compute unit; fitted on an H100.
constexpr std::int64_t kMostSplitGroupsPerUnit = 6;  // Bounds the memory for slots.

// Below this many multiply-adds a launch is all the time there is, so float32 keeps all its bits.
constexpr double kWorthSplitOperands = 1 << 15;

// Small layers keep to the first tiles unless another saves these cycles, since its programs take
// a third of a second each to build.
constexpr int kUsualTiles = 2;
constexpr double kWorthAProgram = 1500;

// The multiply-adds for each compute unit that pay for a program which is built twice, and a trial
// of its own.
constexpr double kWorthWarpgroups = 2e6;

double work_of(const Product& product) {
  return static_cast<double>(product.rows) * product.columns * product.depth;
}

std::int64_t tile_count(const Problem& problem, const MmaTile& tile) {
  const Product& product = problem.product;
  return product.matrices * ceil_div(tiled_rows(problem, tile), tile.height()) *
         ceil_div(product.columns, tile.width());
}

double estimate_cycles(Problems problems, const TimedTile& timed, std::int64_t wanted_splits,
                       int units) {
  const Problem& deepest = problems.front();
  const std::int64_t depth = split_depth(deepest, {timed.tile, wanted_splits});
  Jobs jobs;
  for (const Problem& problem : problems) {
    const std::int64_t tiles = tile_count(problem, timed.tile);
    jobs.add(
        tiles * ceil_div(problem.product.depth, depth),
        stage_count(problem, timed.tile, std::min<std::int64_t>(depth, problem.product.depth)));
  }
  const double cycles = timed.cycles(jobs, copied_bytes(problems), units);
  const std::int64_t splits = ceil_div(deepest.product.depth, depth);
  if (splits == 1) return cycles;
  const double fill =
      std::min(1.0, static_cast<double>(deepest.product.rows) / timed.tile.height());
  const double sums =
      (splits - 1) * tile_count(deepest, timed.tile) * timed.tile.height() * timed.tile.width();
  const int forks = std::bit_width<std::uint64_t>(splits - 1);
  return cycles + timed.arrival + fill * (timed.share * forks + kCyclesPerShare * sums / units);
}

// See mma_job.cl.
bool suits_the_form(const Problem& problem, const DeviceInfo& device) {
  const Product& product = problem.product;
  const bool has_flat_windows = product.window[0].stride > 0 && product.window[2].stride == 0;
  const double work = work_of(product);
  const bool splits_operands =
      device.splits_float32 && problem.may_split_operands && work >= kWorthSplitOperands;
  if (problem.type == DataType::F32 && !splits_operands) return false;
  if (problem.coding && !problem.coding->is_symmetric()) return false;
  return device.matrix_units != MatrixUnits::NONE && !problem.sliding && problem.constant_weights &&
         product.depth > 0 && product.matrices > 0 && product.matrices <= kMostOuterGroups &&
         product.matrix_rank <= 1 && pitch_of(product, &Axis::y) &&
         pitch_of(product, &Axis::residual) && (has_flat_windows || pixel_pitch(product));
}

// Calls `visit(timed, splits)` for each schedule that the device can run.
template <class Visit>
void for_each_schedule(Problems problems, const DeviceInfo& device, const Visit& visit) {
  const auto is_suited = [&](const Problem& problem) { return suits_the_form(problem, device); };
  if (!std::ranges::all_of(problems, is_suited)) return;
  const Problem& deepest = problems.front();
  for (const TimedTile& timed : tiles_for(deepest.type)) {
    const MmaTile& tile = timed.tile;
    if (tile.local_bytes(deepest.type) > device.local_bytes || !suits(tile, deepest, device))
      continue;
    if (tile.feed == Feed::STRIPS && problems.size() > 1) continue;
    for (const int splits : {1, 2, 3, 4, 6, 8, 12, 16}) {
      const bool is_too_fine =
          splits * kShortestSplit > deepest.product.depth ||
          splits * tile_count(deepest, tile) > kMostSplitGroupsPerUnit * device.compute_units;
      if (splits > 1 && (is_too_fine || !may_split(deepest, tile, device))) break;
      visit(timed, splits);
    }
  }
}

}  // namespace

std::size_t MmaTile::stage_bytes(DataType type) const {
  const std::size_t pieces = type == DataType::F32 && is_warpgroup() ? 2 : 1;
  if (feed == Feed::STRIPS) return 64 * pieces * stages * (10 * (octets + 2) + 2);
  return 64 * pieces * stages * slices * (height() + (feed == Feed::STAGED ? width() : 0));
}

std::size_t MmaTile::local_bytes(DataType type) const {
  const auto or_results = [&](int rows, int columns) {
    return std::max(stage_bytes(type), sizeof(float) * warps_deep * rows * (columns + 4));
  };
  if (feed != Feed::STRIPS) return or_results(height(), width() / passes);
  return or_results(height() / passes, width()) + sizeof(std::int32_t) * height();
}

bool suits(const MmaTile& tile, const Problem& problem, const DeviceInfo& device) {
  if (std::cmp_greater(tile.items(), device.max_work_group)) return false;
  const bool is_large = work_of(problem.product) >= kWorthWarpgroups * device.compute_units;
  if (tile.is_warpgroup() && !(device.has_warpgroups && is_large)) return false;
  return tile.feed == Feed::STRIPS ? suits_strips(problem) : problem.pool == 1;
}

std::optional<MmaEstimate> mma_estimate_for(Problems problems, const DeviceInfo& device) {
  std::optional<MmaEstimate> best;
  for_each_schedule(problems, device, [&](const TimedTile& timed, int splits) {
    const bool is_usual = &timed - tiles_for(problems[0].type).data() < kUsualTiles;
    const double cycles = estimate_cycles(problems, timed, splits, device.compute_units) +
                          (is_usual ? 0 : kWorthAProgram);
    if (!best || cycles < best->cycles) best = {{timed.tile, splits}, cycles};
  });
  return best;
}

std::vector<MmaSchedule> mma_candidates(const Problem& problem, const DeviceInfo& device) {
  std::vector<MmaSchedule> schedules;
  for_each_schedule({&problem, 1}, device, [&](const TimedTile& timed, int splits) {
    schedules.push_back({timed.tile, splits});
  });
  return schedules;
}

int copied_bytes(Problems problems) {
  std::uint32_t bytes = 16;
  for (const Problem& problem : problems) {
    const Product& product = problem.product;
    const std::uint32_t elements =
        product.channel_stride == 1 ? product.channels.value | product.pixel_alignment : 1;
    bytes |= elements * size_of(problem.type);
  }
  const int piece = 1 << std::countr_zero(bytes);
  return piece >= 4 ? piece : 0;
}

bool fills_first_parts(Problems problems) {
  const Problem& problem = problems.front();
  return problems.size() == 1 && problem.coding && copied_bytes(problems) == 0 &&
         2 * std::int64_t{problem.product.depth} <= slice_steps(problem.type);
}

bool is_general(Problems problems, const MmaSchedule& schedule) {
  const Problem& first = problems.front();
  return problems.size() > 1 || !pixel_pitch(first.product) ||
         split_depth(first, schedule) < first.product.depth;
}

// Larger strips have no registers to spare, and mma_shares.cl needs sums of codes within 31 bits.
bool may_split(const Problem& problem, const MmaTile& tile, const DeviceInfo& device) {
  if (tile.feed == Feed::STRIPS && tile.octets > 8) return false;
  if (problem.coding && problem.product.depth > 1 << 16) return false;
  return problem.pool == 1 && !problem.interleaves && lists(device, kLongAtomics);
}

std::int64_t tiled_rows(const Problem& problem, const MmaTile& tile) {
  return tile.feed == Feed::STRIPS ? stacked_rows(problem) : problem.product.rows;
}

std::int64_t split_depth(const Problem& problem, const MmaSchedule& schedule) {
  return round_up(ceil_div(problem.product.depth, schedule.splits),
                  std::int64_t{schedule.tile.slices} * slice_steps(problem.type));
}

std::optional<std::int32_t> pitch_of(const Product& product, std::int32_t Axis::* tensor) {
  std::int32_t pitch = 0;
  std::int64_t rows = 1;
  for (const Axis& axis : product.row_axes) {
    if (axis.extent.value == 1) continue;
    if (rows == 1) pitch = axis.*tensor;
    if (axis.*tensor != rows * pitch) return std::nullopt;
    rows *= axis.extent.value;
  }
  return pitch;
}

std::optional<std::int32_t> pixel_pitch(const Product& product) {
  Product pixels = product;
  for (std::size_t i = 0; i < product.window.size(); ++i) {
    const WindowAxis& window = product.window.at(i);
    Axis& axis = pixels.row_axes.at(i);
    const std::int64_t last = std::int64_t{axis.extent.value - 1} * window.stride;
    if (window.taps.value > 1 || window.before > 0 || last >= window.input) return std::nullopt;
    if (last > 0) axis.x = window.x * static_cast<std::int32_t>(window.stride);
  }
  return pitch_of(pixels, &Axis::x);
}

std::string name_of(const Problem& problem, const MmaSchedule& schedule) {
  const std::int64_t splits = ceil_div(problem.product.depth, split_depth(problem, schedule));
  const Feed feed = schedule.tile.feed;
  const char* prefix = feed == Feed::DIRECT      ? "direct "
                       : feed == Feed::WARPGROUP ? "warpgroup "
                       : feed == Feed::STRIPS    ? "strip "
                                                 : "";
  return message("{}{}mma gemm {}x{}{}", prefix, problem.type == DataType::F32 ? "split " : "",
                 schedule.tile.height(), schedule.tile.width(),
                 splits > 1 ? message(", {} splits", splits) : "");
}

}  // namespace weft::opencl::dense

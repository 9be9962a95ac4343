#include "kernels_cl/dense/mma_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/fragments.hpp"

namespace weft::opencl::dense {
namespace {

// A tile with its costs in cycles. They were fitted on an H100 to the 203 layers of ten image
// networks at batch 1 and 32, where the choice is 5% behind the best of 22 tiles. Codes take the
// costs of 16-bit floats, and the costs of float32 are from a step with half as many instructions.
struct TimedTile {
  MmaTile tile;
  int resident;       // Groups that a compute unit holds at a time.
  double stage;       // What one stage of one group keeps the unit busy for.
  double stage_wait;  // What one stage takes at least.
  double group;       // The same two for the prologue and the epilogue.
  double group_wait;
  double by_elements;  // The share that a stage takes longer without whole chunks.
  double arrival;      // What splitting costs at all, and for each share.
  double share;
};

constexpr std::array kNarrowTiles = {
    TimedTile{{8, 2, 2, 2, 1, 1, 3, 2}, 2, 661, 624, 746, 6377, 1.0, 2666, 2450},
    TimedTile{{4, 2, 4, 1, 1, 1, 3}, 5, 514, 0, 936, 5767, 1.1, 2891, 894},
    TimedTile{{4, 2, 2, 2, 1, 2, 2}, 3, 887, 383, 537, 5240, 0.8, 3252, 951},
    TimedTile{{4, 1, 4, 1, 1, 1, 2}, 6, 358, 248, 261, 5670, 1.4, 2862, 549},
    TimedTile{{4, 1, 1, 1, 4, 4, 3}, 6, 537, 200, 841, 3967, 1.5, 2110, 227},
    TimedTile{{2, 1, 1, 1, 8, 8, 2}, 6, 802, 263, 702, 3653, 0.7, 2310, 172}};

constexpr std::array kSplitTiles = {
    TimedTile{{4, 2, 4, 1, 1, 2, 2}, 2, 1273, 232, 214, 6089, 0.6, 1602, 1261},
    TimedTile{{4, 1, 4, 1, 1, 1, 2}, 5, 412, 578, 258, 5698, 0.5, 1170, 754},
    TimedTile{{4, 1, 2, 2, 1, 2, 2}, 5, 716, 687, 251, 4996, 0.6, 2249, 580},
    TimedTile{{4, 1, 1, 1, 4, 4, 3}, 5, 535, 293, 517, 4391, 0.6, 2283, 148},
    TimedTile{{2, 1, 1, 1, 4, 4, 4}, 5, 416, 198, 0, 4657, 0.3, 2485, 104},
    TimedTile{{2, 1, 1, 1, 8, 8, 2}, 6, 852, 124, 592, 3675, 0.5, 2208, 107}};

constexpr std::int64_t kShortestSplit = 96;
constexpr std::int64_t kMostSplitGroupsPerUnit = 6;  // Bounds the scratch memory.

// Below this many multiply-adds a launch is all the time there is, so float32 keeps all its bits.
constexpr double kWorthSplitOperands = 1 << 15;

std::int64_t tile_count(const Product& product, const MmaTile& tile) {
  return product.matrices * ceil_div(product.rows, tile.height()) *
         ceil_div(product.columns, tile.width());
}

double estimate_cycles(const Problem& problem, const TimedTile& timed, std::int64_t wanted_splits,
                       int units) {
  const Product& product = problem.product;
  const std::int64_t depth = split_depth(problem, {timed.tile, wanted_splits});
  const std::int64_t splits = ceil_div(product.depth, depth);
  const std::int64_t groups = ceil_div(tile_count(product, timed.tile) * splits, units);
  const std::int64_t waves = ceil_div(groups, timed.resident);
  const std::int64_t stages = depth / slice_steps(problem.type) / timed.tile.slices;
  const double stage = std::hypot(groups * timed.stage, waves * timed.stage_wait) *
                       (has_whole_chunks(problem) ? 1 : 1 + timed.by_elements);
  const double cycles = stages * stage + groups * timed.group + waves * timed.group_wait;
  if (splits == 1) return cycles;
  const double filled = std::min(1.0, static_cast<double>(product.rows) / timed.tile.height());
  return cycles + timed.arrival + timed.share * splits * filled;
}

// See mma_job.cl.
bool suits_the_form(const Problem& problem, const DeviceInfo& device) {
  constexpr std::uint32_t kMostMatrices = 65535;  // The third axis of NVIDIA's grids.
  const Product& product = problem.product;
  const bool has_flat_windows = product.window[0].stride > 0 && product.window[2].stride == 0;
  const double work = static_cast<double>(product.rows) * product.columns * product.depth;
  const bool splits_operands =
      device.splits_float32 && problem.may_split_operands && work >= kWorthSplitOperands;
  if (problem.type == DataType::F32 && !splits_operands) return false;
  if (problem.coding && !problem.coding->is_symmetric()) return false;
  return device.matrix_units != MatrixUnits::NONE && !problem.sliding && problem.constant_weights &&
         product.depth > 0 && product.matrices > 0 && product.matrices <= kMostMatrices &&
         product.matrix_rank <= 1 && pitch_of(product, &Axis::y) &&
         pitch_of(product, &Axis::residual) && (has_flat_windows || pixel_pitch(product));
}

// Calls `visit(timed, splits)` for each schedule that the device can run.
template <class Visit>
void for_each_schedule(const Problem& problem, const DeviceInfo& device, const Visit& visit) {
  if (!suits_the_form(problem, device)) return;
  for (const TimedTile& timed : problem.type == DataType::F32 ? kSplitTiles : kNarrowTiles) {
    const MmaTile& tile = timed.tile;
    if (tile.local_bytes() > device.local_bytes ||
        std::cmp_greater(tile.items(), device.max_work_group)) {
      continue;
    }
    for (const int splits : {1, 2, 3, 4, 6, 8, 12, 16}) {
      const bool is_too_fine = splits * kShortestSplit > problem.product.depth ||
                               splits * tile_count(problem.product, tile) >
                                   kMostSplitGroupsPerUnit * device.compute_units;
      if (splits > 1 && is_too_fine) break;
      visit(timed, splits);
    }
  }
}

}  // namespace

std::size_t MmaTile::local_bytes() const {
  const int results = 4 * warps_deep * height() * (width() / passes + 4) + 16;
  return std::max(64 * stages * slices * (height() + width()), results);
}

std::optional<MmaSchedule> mma_schedule_for(const Problem& problem, const DeviceInfo& device) {
  std::optional<MmaSchedule> best;
  double least = 0;
  for_each_schedule(problem, device, [&](const TimedTile& timed, int splits) {
    const double cycles = estimate_cycles(problem, timed, splits, device.compute_units);
    if (best && cycles >= least) return;
    least = cycles;
    best = {timed.tile, splits};
  });
  return best;
}

std::vector<MmaSchedule> mma_candidates(const Problem& problem, const DeviceInfo& device) {
  std::vector<MmaSchedule> schedules;
  for_each_schedule(problem, device, [&](const TimedTile& timed, int splits) {
    schedules.push_back({timed.tile, splits});
  });
  return schedules;
}

bool has_whole_chunks(const Problem& problem) {
  const Product& product = problem.product;
  const int chunk = slice_steps(problem.type) / 4;
  return (product.channels.value | product.pixel_alignment) % chunk == 0 &&
         product.channel_stride == 1;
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
  return message("{}mma gemm {}x{}{}", problem.type == DataType::F32 ? "split " : "",
                 schedule.tile.height(), schedule.tile.width(),
                 splits > 1 ? message(", {} splits", splits) : "");
}

}  // namespace weft::opencl::dense

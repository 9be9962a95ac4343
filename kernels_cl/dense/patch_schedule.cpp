#include "kernels_cl/dense/patch_schedule.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/mma_costs.hpp"

namespace weft::opencl::dense {
namespace {

constexpr int kPatchRun = 4;

// A patch at the border needs no pixels for the padding, which counts if all are at a border.
PatchAxis cut(const Window& window, int axis, std::int64_t step) {
  const auto pixels_for = [&](std::int64_t begin, std::int64_t end) {
    const std::int64_t last = window.source(axis, end - 1, window.size[axis] - 1);
    return std::min(last + 1, window.input[axis]) -
           std::max<std::int64_t>(window.source(axis, begin, 0), 0);
  };
  const std::int64_t outputs = window.output[axis];
  const std::int64_t patches = ceil_div(outputs, step);
  std::int64_t size = (step - 1) * window.stride[axis] + window.size[axis];
  if (patches <= 2) size = std::max(pixels_for(0, step), pixels_for((patches - 1) * step, outputs));
  return {patches, std::clamp<std::int64_t>(size, 1, window.input[axis]), step};
}

// All cuts of an axis into even patches of at most `pixels`, the smallest first.
std::vector<PatchAxis> cuts_along(const Window& window, int axis, std::int64_t pixels) {
  std::vector<PatchAxis> cuts;
  for (std::int64_t step = 1; step <= std::min(window.output[axis], pixels); ++step) {
    const PatchAxis next = cut(window, axis, step);
    if (next.size <= pixels && (cuts.empty() || next.patches < cuts.back().patches)) {
      cuts.push_back(next);
    }
  }
  return cuts;
}

double estimate_cycles(const Problem& problem, const PatchWindow& window, TimedTile timed,
                       const PatchAxis& across, const PatchAxis& down, int units) {
  const Product& product = problem.product;
  const MmaTile& tile = timed.tile;
  const std::int64_t runs = ceil_div(across.step, kPatchRun) * down.step * (tile.width() / 4);
  const double taps = (window.geometry.size.product() + 3) / 12.0;
  timed.group += timed.arrival * taps * runs / tile.items();
  timed.group_wait += timed.share * taps * ceil_div(runs, tile.items());
  Jobs jobs;
  jobs.add(product.matrices * product.images() * across.patches * down.patches *
               ceil_div(product.columns, tile.width()),
           stage_count(problem, tile, product.depth));
  return timed.cycles(jobs, copied_bytes({&problem, 1}), units);
}

}  // namespace

std::vector<std::pair<PatchAxis, PatchAxis>> cuts_of(const Window& window, std::int64_t pixels) {
  std::vector<std::pair<PatchAxis, PatchAxis>> cuts;
  const std::vector<PatchAxis> downs = cuts_along(window, 0, pixels);
  for (const PatchAxis& across : cuts_along(window, 1, pixels)) {
    for (const PatchAxis& down : downs) {
      if (across.size * down.size <= pixels) cuts.emplace_back(across, down);
    }
  }
  return cuts;
}

std::size_t patch_bytes(const MmaTile& tile, DataType type) {
  return tile.height() * (tile.width() * size_of(type) + 16);
}

std::size_t table_bytes(const MmaTile& tile, DataType type, const PatchWindow& window) {
  const std::int64_t taps = window.geometry.size[0];
  const std::int64_t for_sums = is_float(type) ? 1 : 2;
  const std::int64_t for_taps = (is_float(type) ? taps : ceil_div(taps, 4)) * taps;
  return (window.is_maximum ? for_sums : 2 * for_sums + for_taps) * tile.width() * sizeof(float);
}

double window_cycles(const PatchWindow& window, const TensorInfo& between,
                     const DeviceInfo& device) {
  const std::int64_t outputs =
      between.shape.slice(0, 2).product() * window.geometry.output.product();
  const std::int64_t taps = window.is_maximum ? 0 : window.geometry.size.product();
  return step_cycles(between.bytes() + outputs * size_of(between.type),
                     static_cast<double>(outputs * taps), device);
}

std::optional<PatchSchedule> patch_schedule_for(const Problem& problem, const PatchWindow& window,
                                                const DeviceInfo& device) {
  std::optional<PatchSchedule> best;
  for (const TimedTile& timed : patch_tiles_for(problem.type)) {
    const MmaTile& tile = timed.tile;
    const std::size_t shared =
        std::max(tile.stage_bytes(problem.type), patch_bytes(tile, problem.type));
    if (shared + table_bytes(tile, problem.type, window) > device.local_bytes ||
        !suits(tile, problem, device)) {
      continue;
    }
    for (const auto& [across, down] : cuts_of(window.geometry, tile.height())) {
      // Each patch stores its sum over the mean patch's size, which for a larger one may overflow.
      const std::int64_t covered = across.patches * across.step * down.patches * down.step;
      const bool is_uneven = covered != window.geometry.output.product();
      if (window.gives_means && problem.type == DataType::F16 && is_uneven) continue;
      // Of those that take the same time, the one with the fewest patches does the least work.
      const double cycles =
          estimate_cycles(problem, window, timed, across, down, device.compute_units) +
          static_cast<double>(across.patches * down.patches);
      if (!best || cycles < best->cycles) best = {tile, kPatchRun, across, down, cycles};
    }
  }
  return best;
}

}  // namespace weft::opencl::dense

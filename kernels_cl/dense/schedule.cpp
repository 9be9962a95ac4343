#include "kernels_cl/dense/schedule.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"

namespace weft::opencl::dense {
namespace {

constexpr int kFewRows = 4;

struct StagedTile {
  Tile tile;
  double efficiency;
};

constexpr std::array kStagedTiles = {
    StagedTile{
        {.rows = 8, .vectors = 2, .lanes = 4, .depth = 16, .items_down = 16, .items_across = 8},
        0.75},
    StagedTile{
        {.rows = 4, .vectors = 1, .lanes = 4, .depth = 16, .items_down = 8, .items_across = 16},
        0.45},
};

std::int64_t tile_count(const Product& product, const Tile& tile) {
  return product.matrices * ceil_div(product.rows, tile.height()) *
         ceil_div(product.columns, tile.width());
}

// Two stages and the table of rows; see staged.cl.
bool fits(const Tile& tile, const DeviceInfo& device) {
  const std::size_t floats =
      2 * (tile.depth * (tile.height() + tile.width()) + 32) + 6 * tile.height();
  return std::cmp_less_equal(tile.items(), device.max_work_group) &&
         floats * sizeof(float) <= device.local_bytes;
}

double estimate_cycles(const Product& product, const StagedTile& staged, std::int64_t splits,
                       int units) {
  const Tile& tile = staged.tile;
  const double groups = ceil_div(tile_count(product, tile) * splits, units);
  const double stages = ceil_div(product.depth, splits * tile.depth) + 2;
  const double stage = tile.height() * tile.width() * tile.depth / (128 * staged.efficiency);
  const double shares = 1.0 * splits * product.matrices * product.rows * product.columns;
  return stages * (groups * stage + 500) + (splits > 1 ? 6000 + shares / units / 2 : 0);
}

std::optional<Schedule> staged_schedule(const Product& product, const DeviceInfo& device) {
  std::optional<Schedule> best;
  double least = 0;
  for (const StagedTile& staged : kStagedTiles) {
    if (!fits(staged.tile, device)) continue;
    for (const int splits : {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32}) {
      const double cycles = estimate_cycles(product, staged, splits, device.compute_units);
      if (best && cycles >= least) continue;
      least = cycles;
      best = {staged.tile, staged.tile.items(), kWidestPanel, 1, splits};
    }
  }
  return best;
}

Schedule cpu_schedule(const Problem& problem, const DeviceInfo& device) {
  const int lanes = device.float_lanes >= 16 ? 16 : device.float_lanes >= 8 ? 8 : 4;
  if (problem.sliding) return {{.rows = 4, .vectors = 1, .lanes = lanes, .depth = 1}, 1, lanes};
  const Tile tile{.rows = 6, .vectors = lanes == 16 ? 4 : 2, .lanes = lanes, .depth = 1};
  return {tile, 1, tile.width(), 32};
}

Schedule gpu_schedule(const Problem& problem) {
  if (problem.sliding)
    return {{.rows = 4, .vectors = 1, .lanes = 4, .depth = 1}, 128, kWidestPanel};
  if (problem.product.rows <= kFewRows) {
    return {{.rows = kFewRows, .vectors = 1, .lanes = 4, .depth = 8}, 64, kWidestPanel};
  }
  return {{.rows = 4, .vectors = 2, .lanes = 4, .depth = 1}, 64, kWidestPanel, 8};
}

// Splits the reduction until there are `wanted` items.
Schedule filling(Schedule schedule, const Product& product, std::int64_t wanted) {
  constexpr std::int64_t kShortestSplit = 64;
  const std::int64_t items = std::max<std::int64_t>(tile_count(product, schedule.tile), 1);
  schedule.splits =
      std::max<std::int64_t>(std::min(wanted / items, product.depth / kShortestSplit), 1);
  return schedule;
}

}  // namespace

Schedule schedule_for(const Problem& problem, const DeviceInfo& device) {
  const Product& product = problem.product;
  if (device.is_cpu) return filling(cpu_schedule(problem, device), product, device.compute_units);
  if (device.has_local_memory && !problem.sliding && product.rows > kFewRows) {
    if (const auto staged = staged_schedule(product, device)) return *staged;
  }
  return filling(gpu_schedule(problem), product, 512 * device.compute_units);
}

Tiling tiling_of(const Product& product, const Schedule& schedule) {
  const Tile& tile = schedule.tile;
  const std::int64_t tiles_down = ceil_div(product.rows, tile.height());
  const std::int64_t read_together = tile.is_staged() ? tile.lanes : tile.width();
  Tiling tiling;
  tiling.bands = Divisor(ceil_div(tiles_down, schedule.band));
  tiling.band = Divisor(ceil_div(tiles_down, tiling.bands.value));
  tiling.tiles_across = Divisor(ceil_div(product.columns, tile.width()));
  tiling.split_depth =
      round_up(std::max<std::int64_t>(ceil_div(product.depth, schedule.splits), 1), tile.depth);
  tiling.splits = Divisor(ceil_div(product.depth, tiling.split_depth));
  tiling.panel =
      Divisor(std::min<std::int64_t>(schedule.panel, round_up(product.columns, read_together)));
  tiling.padded_columns = round_up(product.columns, tiling.panel.value);
  return tiling;
}

std::string name_of(const Problem& problem, const Schedule& schedule) {
  const Tile& tile = schedule.tile;
  const char* form = tile.is_staged() ? "staged gemm" : "streamed gemm";
  const std::uint32_t splits = tiling_of(problem.product, schedule).splits.value;
  return message("{} {}x{}{}", problem.sliding ? "sliding window" : form, tile.height(),
                 tile.width(), splits > 1 ? message(", {} splits", splits) : "");
}

}  // namespace weft::opencl::dense

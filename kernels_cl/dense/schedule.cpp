#include "kernels_cl/dense/schedule.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"

namespace weft::opencl::dense {
namespace {

// A staged tile, with its costs in cycles. They were fitted on an H100 to the layers of ResNet-50,
// AlexNet and MobileNetV2 at batch 1 and 32; twelve more tiles gained 2% there.
struct StagedTile {
  Tile tile;
  int resident;         // Groups that a compute unit holds at a time.
  double stage;         // What one stage of one group keeps the unit busy for.
  double latency;       // The wait per stage that the resident groups do not hide.
  double extra_stages;  // The prologue and the epilogue.
};

constexpr Tile kLargeTile{
    .rows = 8, .vectors = 2, .depth = 16, .items_down = 16, .items_across = 8};
constexpr Tile kSmallTile{.rows = 4, .vectors = 1, .depth = 32, .items_down = 8, .items_across = 8};
constexpr std::array kStagedTiles = {StagedTile{kLargeTile, 3, 1200, 390, 1.8},
                                     StagedTile{kSmallTile, 8, 320, 760, 0.7}};
constexpr double kCyclesPerLaunch = 11400;
constexpr double kCyclesPerShare = 0.12;
constexpr std::int64_t kMostSplitGroupsPerUnit = 32;  // Bounds the scratch memory.

// What only the tuner chooses from.
constexpr std::array kStagedCandidates = {
    kLargeTile, kSmallTile,
    Tile{.rows = 8, .vectors = 2, .depth = 16, .items_down = 8, .items_across = 8},
    Tile{.rows = 8, .vectors = 1, .depth = 16, .items_down = 16, .items_across = 8},
    Tile{.rows = 4, .vectors = 2, .depth = 16, .items_down = 16, .items_across = 8}};
constexpr std::array kStreamedCandidates = {Tile{.rows = 1, .vectors = 1, .depth = 8},
                                            Tile{.rows = 2, .vectors = 1},
                                            Tile{.rows = 4, .vectors = 1},
                                            Tile{.rows = 8, .vectors = 1},
                                            Tile{.rows = 4, .vectors = 2},
                                            Tile{.rows = 2, .vectors = 2, .depth = 4},
                                            Tile{.rows = 2, .vectors = 4}};

std::int64_t tile_count(const Product& product, const Tile& tile) {
  return product.matrices * ceil_div(product.rows, tile.height()) *
         ceil_div(product.columns, tile.width());
}

// Local memory holds two stages and the table of rows; see staged.cl.
bool fits(const Tile& tile, const DeviceInfo& device) {
  const std::size_t stage = tile.depth * (tile.height() + tile.width()) + 32;
  return std::cmp_less_equal(tile.items(), device.max_work_group) &&
         (2 * stage + 6 * tile.height()) * sizeof(float) <= device.local_bytes;
}

double estimate_cycles(const Product& product, const StagedTile& staged, std::int64_t splits,
                       int units) {
  const std::int64_t groups = ceil_div(tile_count(product, staged.tile) * splits, units);
  const double stages = ceil_div(product.depth, splits * staged.tile.depth) + staged.extra_stages;
  const double cycles =
      stages * (groups * staged.stage + ceil_div(groups, staged.resident) * staged.latency);
  if (splits == 1) return cycles;
  const double shares = splits * product.matrices * product.rows * product.columns;
  return cycles + kCyclesPerLaunch + kCyclesPerShare * shares / units;
}

std::optional<Schedule> fastest_staged(const Product& product, const DeviceInfo& device) {
  std::optional<Schedule> best;
  double least = 0;
  for (const StagedTile& staged : kStagedTiles) {
    if (!fits(staged.tile, device)) continue;
    for (const int splits : {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32}) {
      const std::int64_t groups = tile_count(product, staged.tile) * splits;
      if (splits > 1 && groups > kMostSplitGroupsPerUnit * device.compute_units) break;
      const double cycles = estimate_cycles(product, staged, splits, device.compute_units);
      if (best && cycles >= least) continue;
      least = cycles;
      best = {.tile = staged.tile, .group = staged.tile.items(), .splits = splits};
    }
  }
  return best;
}

// An item is a register tile of the host's vectors, and a band keeps its panel in the L2 cache. On
// a Zen 4 under PoCL, larger groups gained nothing.
Schedule cpu_schedule(const Problem& problem, const DeviceInfo& device) {
  const int lanes = std::bit_floor<unsigned>(std::clamp(device.float_lanes, 4, 16));
  Tile tile{.rows = 4, .vectors = 1, .lanes = lanes, .calls_epilogue = true};
  if (problem.sliding) return {.tile = tile, .group = 1, .panel = lanes};
  tile.rows = 6;
  tile.vectors = lanes == 16 ? 4 : 2;  // AVX-512 has 32 registers.
  return {.tile = tile, .group = 1, .panel = tile.width(), .band = 32};
}

// The first two were measured on an H100. The last, for mobile GPUs, has not been timed on one.
Schedule gpu_schedule(const Problem& problem) {
  if (problem.sliding) return {.tile = {.rows = 4, .vectors = 1}, .group = 128};
  if (problem.product.rows == 1)
    return {.tile = {.rows = 1, .vectors = 1, .depth = 8}, .group = 128};
  return {.tile = {.rows = 4, .vectors = 2}, .group = 64, .band = 8};
}

// On an H100, a single row streams faster than it stages from about this many weights on.
bool is_bound_by_weights(const Product& product) {
  constexpr std::int64_t kManyWeights = 1 << 24;
  return product.rows == 1 &&
         std::int64_t{product.matrices} * product.depth * product.columns >= kManyWeights;
}

// Splits a long reduction until there are `wanted` items.
Schedule split_to_fill(Schedule schedule, const Product& product, std::int64_t wanted) {
  constexpr std::int64_t kWorthALaunch = 512;
  constexpr std::int64_t kShortestSplit = 64;
  const std::int64_t items = tile_count(product, schedule.tile);
  if (items == 0 || product.depth < kWorthALaunch) return schedule;
  schedule.splits = std::clamp<std::int64_t>(wanted / items, 1, product.depth / kShortestSplit);
  return schedule;
}

// The tiles are rows and vectors for 16 registers; AVX-512 has twice as many.
std::vector<Schedule> cpu_candidates(const Problem& problem, const DeviceInfo& device) {
  std::vector<Schedule> schedules;
  Schedule schedule = cpu_schedule(problem, device);
  Tile& tile = schedule.tile;
  if (problem.sliding) {
    for (const int rows : {4, 8}) {
      tile.rows = rows;
      schedules.push_back(schedule);
    }
    return schedules;
  }
  for (const auto& [rows, vectors] : {std::pair{6, 2}, {4, 3}, {3, 4}, {8, 1}, {1, 8}}) {
    if (rows == 1 && problem.product.rows > 2) continue;
    tile.rows = rows;
    tile.vectors = tile.lanes == 16 && vectors > 1 && rows > 1 ? 2 * vectors : vectors;
    schedule.panel = tile.width();
    for (const int band : {1, 8, 32, 1024}) {
      schedule.band = band;
      schedules.push_back(schedule);
    }
  }
  return schedules;
}

std::vector<Schedule> gpu_candidates(const Problem& problem, const DeviceInfo& device) {
  std::vector<Schedule> schedules;
  for (const Tile& tile : kStreamedCandidates) {
    if (problem.sliding && (tile.vectors > 1 || tile.depth > 1)) continue;
    if (tile.rows == 1 && problem.product.rows > 2) continue;
    for (const int group : {32, 64, 128}) {
      if (std::cmp_greater(group, device.max_work_group)) break;
      for (const int band : {1, 8}) schedules.push_back({tile, group, 64, band});
    }
  }
  if (problem.sliding || !device.has_local_memory) return schedules;
  for (const Tile& tile : kStagedCandidates) {
    if (fits(tile, device)) schedules.push_back({tile, tile.items()});
  }
  return schedules;
}

}  // namespace

std::vector<Schedule> candidate_schedules(const Problem& problem, const DeviceInfo& device) {
  constexpr std::int64_t kShortestSplit = 32;
  const Product& product = problem.product;
  const std::int64_t most_items = std::int64_t{device.compute_units} * (device.is_cpu ? 4 : 2048);
  std::vector<Schedule> schedules;
  for (Schedule schedule :
       device.is_cpu ? cpu_candidates(problem, device) : gpu_candidates(problem, device)) {
    const std::int64_t items = tile_count(product, schedule.tile) * schedule.tile.items();
    for (const int splits : {1, 2, 3, 4, 6, 8, 16, 32}) {
      const bool is_too_fine =
          splits * kShortestSplit > product.depth || splits * items > most_items;
      if (splits > 1 && is_too_fine) break;
      schedule.splits = splits;
      schedules.push_back(schedule);
    }
  }
  return schedules;
}

Schedule schedule_for(const Problem& problem, const DeviceInfo& device) {
  constexpr std::int64_t kItemsPerGpuUnit = 512;
  const Product& product = problem.product;
  if (device.is_cpu) {
    return split_to_fill(cpu_schedule(problem, device), product, device.compute_units);
  }
  if (device.has_local_memory && !problem.sliding && !is_bound_by_weights(product)) {
    if (const auto staged = fastest_staged(product, device)) return *staged;
  }
  return split_to_fill(gpu_schedule(problem), product, kItemsPerGpuUnit * device.compute_units);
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
  constexpr std::array kSteps = {"", ", half sums", ", byte dot"};
  return message("{} {}x{}{}{}", problem.sliding ? "sliding window" : form, tile.height(),
                 tile.width(), kSteps.at(static_cast<std::size_t>(problem.step)),
                 splits > 1 ? message(", {} splits", splits) : "");
}

}  // namespace weft::opencl::dense

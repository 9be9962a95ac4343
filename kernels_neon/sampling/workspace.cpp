#include "kernels_neon/sampling/workspace.hpp"

#include <algorithm>

namespace weft::cpu::resample {
namespace {

// Half of a small first-level cache; the source streams through the rest.
constexpr std::int64_t kTileFloats = 4096;

// Neighbouring bands both fold the source rows that they share, nearly a cell's worth. So for tall
// cells a tile is that many cells high, if the second-level cache allows. Measured on Zen 3.
constexpr std::int64_t kCellsPerBand = 8;
constexpr std::int64_t kTallTileFloats = 48 << 10;

std::int64_t least_rows(std::int64_t per_cell, std::int64_t pitch) {
  const std::int64_t wanted = per_cell > 2 ? kCellsPerBand * per_cell : 0;
  return std::max<std::int64_t>({per_cell, 8, std::min(wanted, kTallTileFloats / pitch)});
}

}  // namespace

Tiling tiling_for(const sampling::Resampling& resampling, const Shape& output, Lanes lanes,
                  int vector_lanes) {
  const std::int64_t channels = lanes == Lanes::COLUMNS || resampling.source.color ? 1 : output[1];
  const std::int64_t width = lanes == Lanes::CHANNELS ? channels : channels * output[3];
  const std::int64_t pitch = round_up(width, vector_lanes) + vector_lanes;
  const std::int64_t least =
      lanes == Lanes::CHANNELS ? 1 : least_rows(resampling.row_limits.per_cell, pitch);
  return {lanes, vector_lanes, channels,
          width, pitch,        round_up(std::max(least, kTileFloats / pitch), kRowsAtOnce)};
}

BoxPlan lay_out_plan(Arrays& arrays, const sampling::Resampling& resampling, const Shape& output,
                     const Tiling& tiling) {
  BoxPlan plan{};
  arrays.take(plan.rows, output[2]);
  arrays.take(plan.row_taps, resampling.row_limits.total);
  arrays.take(plan.columns, output[3]);
  arrays.take(plan.column_taps, resampling.column_limits.total);
  if (tiling.kind == Lanes::CHANNELS) return plan;

  arrays.take(plan.unplanned, output[3]);
  arrays.take(plan.coverage, 3 * tiling.pitch);
  const std::int64_t terms = resampling.column_limits.total * tiling.channels;
  for (std::size_t plane = 0; plane < resampling.source.planes.size(); ++plane) {
    arrays.take(plan.fetches[plane].fetches, terms);
    arrays.take(plan.fetches[plane].terms, terms * 2 * tiling.vector_lanes);
  }
  return plan;
}

Workspace lay_out_workspace(Arrays& arrays, const sampling::Resampling& resampling,
                            const Tiling& tiling) {
  Workspace work{};
  const std::int64_t tile_floats = tiling.tile_rows * tiling.pitch;
  arrays.take(work.copies, tiling.tile_rows);
  arrays.take(work.tile, tile_floats);
  if (tiling.kind == Lanes::CHANNELS) return work;

  arrays.take(work.source_rows, tiling.tile_rows + kRowsAtOnce);
  arrays.take(work.tile_taps, resampling.row_limits.total);
  if (resampling.source.color) {
    for (float*& tile : work.color_tiles) arrays.take(tile, tile_floats);
    if (tiling.kind == Lanes::PIXELS) arrays.take(work.interleaved, 3 * tile_floats);
  }
  return work;
}

}  // namespace weft::cpu::resample

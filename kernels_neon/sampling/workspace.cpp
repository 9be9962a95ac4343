#include "kernels_neon/sampling/workspace.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"

namespace weft::cpu::resample {
namespace {

// Half of a small first-level cache; the source streams through the rest.
constexpr std::int64_t kTileFloats = 4096;

}  // namespace

Tiling tiling_for(const sampling::Resampling& resampling, const Shape& output, Lanes lanes,
                  int vector_lanes) {
  const std::int64_t channels = lanes == Lanes::COLUMNS || resampling.source.color ? 1 : output[1];
  const std::int64_t width = lanes == Lanes::CHANNELS ? channels : channels * output[3];
  const std::int64_t pitch = round_up(width, vector_lanes) + vector_lanes;
  const std::int64_t least =
      lanes == Lanes::CHANNELS ? 1 : std::max<std::int64_t>(resampling.row_limits.per_cell, 8);
  return {channels, width, pitch, round_up(std::max(least, kTileFloats / pitch), kRowsAtOnce)};
}

Workspace lay_out_workspace(std::byte* memory, const sampling::Resampling& resampling,
                            const Shape& output, Lanes lanes, const Tiling& tiling,
                            int vector_lanes) {
  Workspace work{};
  const auto take = [&]<class T>(T*& array, std::int64_t count) {
    if (memory != nullptr) array = reinterpret_cast<T*>(memory + work.bytes);
    work.bytes += round_up(count * sizeof(T), HostMemory::kAlignment);
  };
  const std::int64_t tile_floats = tiling.tile_rows * tiling.pitch;
  take(work.rows, output[2]);
  take(work.row_taps, resampling.row_limits.total);
  take(work.columns, output[3]);
  take(work.column_taps, resampling.column_limits.total);
  take(work.copies, tiling.tile_rows);
  take(work.tile, tile_floats);
  if (lanes == Lanes::CHANNELS) return work;

  take(work.coverage, 3 * tiling.pitch);
  take(work.source_rows, tiling.tile_rows + kRowsAtOnce);
  take(work.tile_taps, resampling.row_limits.total);
  if (resampling.source.color) {
    for (float*& tile : work.color_tiles) take(tile, tile_floats);
    if (lanes == Lanes::PIXELS) take(work.interleaved, 3 * tile_floats);
  }
  const std::int64_t terms = resampling.column_limits.total * tiling.channels;
  for (std::size_t plane = 0; plane < resampling.source.planes.size(); ++plane) {
    take(work.plans[plane].fetches, terms);
    take(work.plans[plane].terms, terms * 2 * vector_lanes);
  }
  return work;
}

}  // namespace weft::cpu::resample

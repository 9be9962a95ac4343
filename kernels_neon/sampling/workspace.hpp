// One thread's working memory for resampling.
#pragma once

#include "kernels_neon/sampling/resample_kernels.hpp"
#include "kernels_neon/sampling/route.hpp"

namespace weft::cpu::resample {

// How the work on a box is cut up.
struct Tiling {
  std::int64_t channels;   // That share a row of a tile.
  std::int64_t lanes;      // In a row of a tile.
  std::int64_t pitch;      // Floats from one row to the next.
  std::int64_t tile_rows;  // Holds the taps of any one cell.
};

Tiling tiling_for(const sampling::Resampling& resampling, const Shape& output, Lanes lanes,
                  int vector_lanes);

struct Workspace {
  // Of the current box.
  Cell* rows;
  Tap* row_taps;
  Cell* columns;
  Tap* column_taps;
  Columns plans[3];  // Per plane.
  float* coverage;   // Per lane.

  // Of the current band of output rows.
  std::int64_t* source_rows;
  Tap* tile_taps;  // As `row_taps`, naming rows of the tile.
  Cell* copies;    // Cells that only finish a row of a tile.
  float* tile;
  float* color_tiles[3];
  float* interleaved;

  std::size_t bytes;
};

// Lays a workspace out from `memory` on; if that is null, only `bytes` is of use.
Workspace lay_out_workspace(std::byte* memory, const sampling::Resampling& resampling,
                            const Shape& output, Lanes lanes, const Tiling& tiling,
                            int vector_lanes);

}  // namespace weft::cpu::resample

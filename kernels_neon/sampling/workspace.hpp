// One thread's working memory for resampling.
#pragma once

#include "compute/addressable.hpp"
#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/sampling/resample_kernels.hpp"
#include "kernels_neon/sampling/route.hpp"

namespace weft::cpu::resample {

// How the work on a box is cut up.
struct Tiling {
  Lanes kind;
  int vector_lanes;
  std::int64_t channels;   // That share a row of a tile.
  std::int64_t lanes;      // In a row of a tile.
  std::int64_t pitch;      // Floats from one row to the next.
  std::int64_t tile_rows;  // Holds the taps of any one cell.
};

Tiling tiling_for(const sampling::Resampling& resampling, const Shape& output, Lanes lanes,
                  int vector_lanes);

// Where a box is sampled.
struct BoxPlan {
  Cell* rows;
  Tap* row_taps;
  Cell* columns;
  Tap* column_taps;
  Cell* unplanned;     // What is left of `columns` while fetches are planned.
  Columns fetches[3];  // Per plane.
  float* coverage;     // Per lane.
  bool whole_columns;  // Whether each has a coverage of 1.
};

// For the current band of output rows.
struct Workspace {
  std::int64_t* source_rows;
  Tap* tile_taps;  // As `BoxPlan::row_taps`, naming rows of the tile.
  Cell* copies;    // Cells that only finish a row of a tile.
  float* tile;
  float* color_tiles[3];
  float* interleaved;
};

// Hands out arrays from `memory` on; if that is null, it only counts their `bytes`.
struct Arrays {
  std::byte* memory = nullptr;
  std::size_t bytes = 0;

  template <class T>
  void take(T*& array, std::int64_t count) {
    if (memory != nullptr) array = reinterpret_cast<T*>(memory + bytes);
    bytes = addressable(bytes + round_up(count * sizeof(T), HostMemory::kAlignment));
  }
};

BoxPlan lay_out_plan(Arrays& arrays, const sampling::Resampling& resampling, const Shape& output,
                     const Tiling& tiling);

Workspace lay_out_workspace(Arrays& arrays, const sampling::Resampling& resampling,
                            const Tiling& tiling);

}  // namespace weft::cpu::resample

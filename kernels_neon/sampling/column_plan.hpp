// Turns the cells along x into the fetches and terms that `fold_across` runs on every row of a box.
#pragma once

#include <span>

#include "compute/arithmetic.hpp"
#include "compute/sampling/resampling.hpp"
#include "kernels_neon/sampling/resample_kernels.hpp"

namespace weft::cpu::resample {

// A row of a plane as fetches see it. Distances are in elements.
struct RowShape {
  std::int64_t pixel_stride;
  int pixel_shift;
  std::int64_t channel_stride;
  std::int64_t channels;  // Each cell fills this many neighbouring lanes.
  std::int64_t vector_lanes;
  std::int64_t stretch;
  std::int64_t longest_piece;  // Longer cells go in pieces, so that neighbours still share a fetch.
  std::int64_t stretch_bytes;
  std::int64_t last_start;  // Of a stretch that stays within the row.
};

RowShape row_shape(const Kernels& kernels, const sampling::Source& source,
                   const sampling::Plane& plane, std::int64_t channels);

// `columns` has room for one fetch and one term per tap and channel; `rest`, to work in, for
// `cells`.
void plan_columns(const RowShape& row, std::span<const Cell> cells, const Tap* taps, Cell* rest,
                  Columns& columns);

}  // namespace weft::cpu::resample

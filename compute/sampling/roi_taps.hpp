// Where ROI align and ROI pool read a region, along an axis of `side` pixels cut into `cells`. The
// corners `from` and `to` are scaled and lie within `kMaxSide`. roi_align_taps.cl and
// roi_pool_taps.cl are the twins, operation for operation.
#pragma once

#include "compute/sampling/resampling.hpp"

namespace weft::sampling {

// Samples that share a pixel share a tap, so a cell never has more taps than the axis has pixels;
// for a maximum, twice as many.
void write_roi_taps(const RoiAlign& align, float from, float to, std::int32_t side,
                    std::int32_t cells, AxisWriter axis);

void write_roi_taps(const RoiPool& pool, float from, float to, std::int32_t side,
                    std::int32_t cells, AxisWriter axis);

// Bounds for both, whatever the corners.
TapLimits roi_tap_limits(std::int64_t side, std::int64_t cells, std::int64_t sampling_ratio);

}  // namespace weft::sampling

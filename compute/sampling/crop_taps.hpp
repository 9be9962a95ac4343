// Where crop-resize samples a box. crop_taps.cl is its twin, operation for operation.
#pragma once

#include <array>

#include "compute/sampling/resampling.hpp"

namespace weft::sampling {

// Writes the cells of `box`, a finite (y0, x0, y1, x1), in images of shape [N, C, H, W].
void write_crop_taps(const CropResize& crop, const Shape& images, const std::array<float, 4>& box,
                     AxisWriter rows, AxisWriter columns);

}  // namespace weft::sampling

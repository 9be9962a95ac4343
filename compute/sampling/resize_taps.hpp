// Where a resize samples an axis. Its cells are the same on every run, so only the host finds them.
#pragma once

#include "compute/sampling/resampling.hpp"
#include "compute/sampling/resize_axes.hpp"

namespace weft::sampling {

TapLimits resize_tap_limits(const Resize& resize, const ResizedAxis& axis);

void write_resize_taps(const Resize& resize, const ResizedAxis& axis, AxisWriter writer);

// The same, into memory of their own.
AxisTaps resize_taps(const Resize& resize, const ResizedAxis& axis);

}  // namespace weft::sampling

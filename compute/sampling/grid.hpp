// The plain data of grid sampling. Kernel files may include it.
#pragma once

#include <weft/operators/interpolation.hpp>

namespace weft::sampling {

inline constexpr int kMaxGridAxes = 3;
inline constexpr float kGridCubicSlope = -0.75F;

// A coordinate times its side stays within this, so that float32 counts pixels exactly.
inline constexpr float kGridReach = 1 << 22;

// The pixels that a point takes along one axis.
[[gnu::always_inline]] constexpr int taps_per_axis(Interpolation interpolation) {
  return interpolation == Interpolation::NEAREST    ? 1
         : interpolation == Interpolation::BILINEAR ? 2
                                                    : 4;
}

}  // namespace weft::sampling

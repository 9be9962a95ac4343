// Grid sampling on the CPU. A vector of points finds its taps together, whatever the layout.
#pragma once

#include <weft/data_type.hpp>

#include "compute/sampling/grid.hpp"

namespace weft::cpu::resample {

// Consecutive points of one image, with all their channels. Distances are in elements.
struct GridJob {
  Interpolation interpolation;
  bool pads_with_zeros;
  bool reflects;
  bool align_corners;
  int axes;
  std::int32_t sides[sampling::kMaxGridAxes];  // In the order of a point's coordinates.
  std::int32_t strides[sampling::kMaxGridAxes];
  std::int64_t channels;
  std::int64_t channel_stride;
  bool channels_last;      // In the image and the output; if not, the output's points adjoin.
  std::int64_t to_stride;  // The other stride of the output.
  bool has_half_grid;

  const void* image;
  const void* grid;
  void* to;
  std::int64_t points;
};

struct GridKernels {
  void (*sample_floats)(const GridJob&);
  void (*sample_halves)(const GridJob&);
};

}  // namespace weft::cpu::resample

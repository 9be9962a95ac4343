#pragma once

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// Some lines of one channel, whose pixels are adjacent. They are first copied into a frame,
// [line][phase][pixel], which is zero wherever the copy does not reach.
struct PlanarBand {
  static constexpr std::int64_t kTileLines = 7;

  const float* input;  // The first line that is not padding.
  std::int64_t input_stride;
  std::int64_t input_lines;
  std::int64_t input_pixels;
  std::int64_t lines_before;  // Of padding.
  std::int64_t pixels_before;
  std::int64_t phases;  // The stride along a line: 1 or 2.

  float* frame;  // It has the lines of whole tiles, and a spare vector after each phase.
  std::int64_t phase_floats;
  const float* weights;  // [line][column]
  std::int64_t columns;

  Destination to;  // A row is a line; the bias is one number.
  std::int64_t lines;
  std::int64_t pixels;  // A vector at least.
};

struct PlanarDepthwiseKernels {
  struct Form {
    std::int64_t size;  // Of the filter, down the image; as is the step.
    std::int64_t step;
    void (*convolve)(const PlanarBand& band);
  };
  Form forms[5];
};

}  // namespace weft::cpu

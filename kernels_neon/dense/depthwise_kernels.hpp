#pragma once

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// One spatial axis of a part of a convolution.
struct SlidingAxis {
  std::int64_t extent;  // Of the input.
  std::int64_t stride;  // Of the input, in memory.
  std::int64_t first;   // The input position of the first output's first tap.
  std::int64_t step;    // From one output to the next.
  std::int64_t size;
  std::int64_t dilation;
  std::int64_t outputs;
};

// What the code 1 is read as. A signed byte is cheapest to read as the top of an int32.
[[gnu::always_inline]] constexpr float depthwise_unit(Centring input) {
  return input.flip != 0 ? 0x1p24F : 1;
}

// A rectangle of one output plane, with all its channels.
template <class T>
struct DepthwiseBand {
  const T* image;     // Channels are adjacent.
  Centring centring;  // Of its codes.
  SlidingAxis planes;
  SlidingAxis lines;
  SlidingAxis pixels;
  // [vector][tap][lane]. The last vector ends at the last filter, so it may overlap the one before.
  // For codes they are divided by the `depthwise_unit`, and after the taps comes their sum.
  const float* weights;
  std::int64_t filters;
  DestinationOf<T> to;
  std::int64_t line_pixels;  // The rows of `to` from one line to the next.
};

// Codes are multiplied as floats, whose sums are exact under a filter of this many taps.
inline constexpr std::int64_t kMostCodeTaps = 128;

template <class T>
struct DepthwiseKernels {
  std::int64_t tile_lines;
  std::int64_t tile_pixels;
  void (*convolve)(const DepthwiseBand<T>& band);
};

}  // namespace weft::cpu

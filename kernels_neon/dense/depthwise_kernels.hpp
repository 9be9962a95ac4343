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

// A rectangle of one output plane, with all its channels.
template <class T>
struct DepthwiseBand {
  const T* image;     // Channels are adjacent.
  Centring centring;  // Of its codes.
  SlidingAxis planes;
  SlidingAxis lines;
  SlidingAxis pixels;
  // [vector][tap][lane]. The last vector ends at the last filter, so it may overlap the one before.
  const float* weights;
  std::int64_t filters;
  std::int64_t multiplier;  // Filters per input channel.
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

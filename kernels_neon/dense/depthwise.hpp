#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"
#include "kernels_neon/dense/depthwise_kernels.hpp"
#include "kernels_neon/dense/factors.hpp"

namespace weft::cpu {

// The part of a depthwise convolution that depends on its operands' types.
template <class T>
struct DepthwiseFilters {
  DepthwiseKernels<T> kernels;
  std::function<void(const Panel<T>&)> pack;  // To floats, one vector wide.
  Centring centring = {};                     // Of the input.
};

SlidingAxis sliding_axis(const ConvGeometry& conv, int axis, std::int64_t first_output,
                         std::int64_t outputs);

DepthwiseFilters<float> float_filters(const Device& device);

// For a convolution with one input channel and one filter per group, and adjacent channels.
template <class T>
std::unique_ptr<const IEngineOf<T>> make_depthwise_engine(const ConvGeometry& conv,
                                                          const DepthwiseFilters<T>& filters,
                                                          const Device& device);

}  // namespace weft::cpu

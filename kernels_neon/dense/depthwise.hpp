#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"

namespace weft::cpu {

// For a convolution with one input channel per group, and adjacent channels.
std::unique_ptr<const IEngine> make_depthwise_engine(const ConvGeometry& conv,
                                                     const Device& device);

}  // namespace weft::cpu

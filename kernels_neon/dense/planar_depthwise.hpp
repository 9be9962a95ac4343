// Depthwise convolution of tensors whose pixels are adjacent (NCHW), which saves two transposes.
#pragma once

#include "kernels_neon/dense/conv_geometry.hpp"

namespace weft::cpu {

// Whether the tensors lie that way as they are offered, and there is a kernel for the window.
bool suits_planar_depthwise(const Conv& conv, const Signature& signature, const Device& device);

// The weights are row-major, and so are the output and any residual.
std::unique_ptr<const IEngine> make_planar_depthwise_engine(const ConvGeometry& conv,
                                                            const Device& device);

}  // namespace weft::cpu

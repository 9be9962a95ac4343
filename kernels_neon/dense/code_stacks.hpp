#pragma once

#include "kernels_neon/dense/code_stack_kernels.hpp"
#include "kernels_neon/dense/conv_geometry.hpp"

namespace weft::cpu {

// Nothing unless the device has a dot step for this depthwise convolution of `inputs`. An epilogue
// `rounds_once` if it stores codes and does not rescale them.
std::optional<StackKernels> stack_kernels(const ConvGeometry& conv, Operands inputs,
                                          bool rounds_once, const Device& device);

// For one filter per group, and adjacent channels.
std::unique_ptr<const IEngineOf<Code>> make_stack_engine(const StackKernels& kernels,
                                                         bool rounds_once, const ConvGeometry& conv,
                                                         Operands inputs, const Device& device);

}  // namespace weft::cpu

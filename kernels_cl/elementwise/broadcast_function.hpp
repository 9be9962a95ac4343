// The host's side of elementwise.cl.
#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl {

// Runs a program that ends in elementwise.cl, and whose WIDTH is `width`, over these tensors.
std::unique_ptr<IFunction> broadcast_function(const Device& device, const Program& program,
                                              int width, const Signature& signature);

}  // namespace weft::opencl

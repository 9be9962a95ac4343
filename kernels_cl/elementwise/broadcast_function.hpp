// The host's side of elementwise.cl.
#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl {

// Runs a program that ends in elementwise.cl, and whose WIDTH is `width`, over these tensors.
// Any `parameters` are uploaded, and become one more input that is the same for all elements.
std::unique_ptr<IFunction> broadcast_function(const Device& device, const Program& program,
                                              int width, const Signature& signature,
                                              std::span<const std::byte> parameters = {});

}  // namespace weft::opencl

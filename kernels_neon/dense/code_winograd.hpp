#pragma once

#include <optional>

#include "kernels_neon/dense/code_winograd_kernels.hpp"
#include "kernels_neon/dense/conv_geometry.hpp"

namespace weft::cpu {

PositionKernels position_kernels(const Device& device);

// The form that is estimated to be fastest among those that are exact for any such weights. Unless
// `forced`, it must also beat the plain product.
std::optional<CodeWinogradForm> choose_code_winograd(const ConvGeometry& conv, Operands inputs,
                                                     bool forced, const Device& device);

// Without a stride, the input has adjacent channels.
std::unique_ptr<const IEngineOf<Code>> make_code_winograd_engine(const CodeWinogradForm& form,
                                                                 const ConvGeometry& conv,
                                                                 Operands inputs,
                                                                 const Device& device);

}  // namespace weft::cpu

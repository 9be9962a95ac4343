// What the quantised convolution and matrix product share.
#pragma once

#include "compute/dense/epilogue.hpp"
#include "compute/quantized/codes.hpp"

namespace weft {

// What each sum of output channel `channel` is multiplied by.
float sum_factor(const Requantization& epilogue, const TensorInfo& x, const TensorInfo& weights,
                 std::int64_t channel);

// How the product's codes, as x, are added to the residual's. The epilogue must have a residual.
CodeFormula residual_formula(const Requantization& epilogue, const TensorInfo& residual);

}  // namespace weft

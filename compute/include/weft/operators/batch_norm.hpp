#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Batch normalisation with fixed statistics: (x - mean) scale / sqrt(variance + epsilon) + bias.
/// Inputs: x [N, C, ...] in a float type and any layout, then scale, bias, mean and variance, each
/// [C] in any float type. The output has the type and shape of x.
struct BatchNorm {
  float epsilon = 1e-5F;  ///< Added to the variance; not negative.
};

}  // namespace weft
#pragma GCC visibility pop

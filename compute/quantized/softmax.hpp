#pragma once

#include <weft/operators/quantized_softmax.hpp>

#include "compute/quantized/codes.hpp"

namespace weft {

// `QuantizedSoftmax` as numbers; code_softmax.cl has the same struct.
struct SoftmaxFormula {
  std::int32_t weights[256];  // By the distance below the greatest code.
  float factor;
  Rounding rounding;

  SoftmaxFormula(const QuantizedSoftmax& softmax, const TensorInfo& x);

  // From a weight to steps, in a slice whose weights have this sum.
  float factor_for(std::uint64_t sum) const {
    const std::uint64_t reciprocal = (std::uint64_t{1} << 63) / sum;
    return static_cast<float>(reciprocal) * factor;
  }
};

}  // namespace weft

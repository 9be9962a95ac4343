#pragma once

#include <weft/operators/quantized.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// `Softmax` of codes, bit-identical on every target. A code that is d below the greatest of its
/// slice has the whole weight w = round(2^30 exp(-d sx)). With r = 2^63 / (the sum of the slice's
/// weights), rounded down, the steps are float(w) (float(r) (2^-63 / s)). A slice has at most 2^20
/// elements.
struct QuantizedSoftmax {
  std::int64_t axis = -1;  ///< The axis that sums to one; negative counts from the end.
  Codes result = {};       ///< The output's codes, of scale s.
};

}  // namespace weft
#pragma GCC visibility pop

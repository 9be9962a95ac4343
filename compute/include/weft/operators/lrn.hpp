#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Local response normalisation across channels: x / (bias + alpha / size * sum of squares)^beta.
/// The sum runs from (size - 1) / 2 channels below to size / 2 above, and is cut at the ends.
/// Input: [N, C, ...] in a float type. The output has its type and shape.
struct Lrn {
  std::int64_t size = 5;  ///< The width of the window; positive.
  float alpha = 1e-4F;    ///< The weight of the mean square; not negative.
  float beta = 0.75F;     ///< The exponent; positive.
  float bias = 1;         ///< Added to the weighted mean square; not negative.

  /// Two per element of each window, and about twenty for the power.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

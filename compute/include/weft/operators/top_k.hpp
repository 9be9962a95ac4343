#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The k largest or smallest elements along an axis, the best first. Ties go to the lowest index,
/// both zeros are equal, and NaN counts as larger than any number, as in PyTorch.
///
/// Input: any type, quantised per tensor or not at all. Outputs: the values, and their i32 indices;
/// both have the input's shape with k along the axis.
struct TopK {
  std::int64_t k = 1;      ///< From 0 to the axis's extent.
  std::int64_t axis = -1;  ///< Negative counts from the end.
  bool largest = true;     ///< False takes the smallest.
};

}  // namespace weft
#pragma GCC visibility pop

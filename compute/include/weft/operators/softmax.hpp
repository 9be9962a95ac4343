#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// exp(x) / sum(exp(x)) along one axis of a float tensor. The output has the input's type and
/// shape. A slice that holds NaN, plus infinity, or nothing but minus infinity becomes NaN
/// throughout.
struct Softmax {
  std::int64_t axis = -1;  ///< The axis that sums to one; negative counts from the end.
  bool log = false;        ///< Gives the logarithm of the result, without underflow.
};

}  // namespace weft
#pragma GCC visibility pop

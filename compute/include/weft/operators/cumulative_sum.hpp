#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Running totals along an axis. The input has a float type, i32 or i64, no quantisation and any
/// layout. The 16-bit floats are summed in float32, and integers wrap around.
struct CumulativeSum {
  std::int64_t axis = -1;  ///< Negative counts from the end.
  bool exclusive = false;  ///< Whether a total leaves out the element at its own position.
  bool reverse = false;    ///< Whether the totals start from the axis's end.
};

}  // namespace weft
#pragma GCC visibility pop

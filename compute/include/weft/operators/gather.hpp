#pragma once

#include <weft/operator.hpp>

// Inputs of each: the data, of any type, quantised per tensor or not at all; and i32 or i64
// indices. Any layout. A negative index counts from the end, and one out of range gives real zero.

#pragma GCC visibility push(default)
namespace weft {

/// NumPy's `take`: the output has the data's shape, with the indices' shape in place of `axis`.
struct Gather {
  std::int64_t axis = 0;  ///< The axis that the indices select from.
};

/// One element per index, from the index's own position on all other axes. The indices have the
/// data's rank and are no longer than it on those axes; the output has their shape.
struct GatherElements {
  std::int64_t axis = 0;  ///< The axis that the indices select from.
};

/// One slice per tuple of indices. Data [B..., D1..Dk, S...] and indices [B..., I..., k] give
/// [B..., I..., S...].
struct GatherNd {
  std::int64_t batch_axes = 0;  ///< The number of leading axes, B, that both inputs share.
};

}  // namespace weft
#pragma GCC visibility pop

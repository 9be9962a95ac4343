#pragma once

#include <weft/operator.hpp>

// Inputs of each: the data; i32 or i64 indices; and updates of the data's type and quantisation.
// Any layout. The output is the data with the updates applied in row-major order. A negative index
// counts from the end, and an update whose index is out of range is dropped.

#pragma GCC visibility push(default)
namespace weft {

/// How an update meets the element that is there. All but REPLACE take a float type, i32 or i64,
/// and no quantisation.
enum class Update : std::uint8_t {
  REPLACE,   ///< The last update stays.
  ADD,       ///< The sum; integers wrap around.
  MULTIPLY,  ///< The product; integers wrap around.
  MIN,       ///< The smaller, or NaN if either is.
  MAX,       ///< The larger, or NaN if either is.
};

/// Writes where `GatherElements` reads. The updates have the indices' shape.
struct ScatterElements {
  std::int64_t axis = 0;            ///< The axis that the indices select from.
  Update update = Update::REPLACE;  ///< What an update does.
};

/// Writes where `GatherNd` reads. Data [D1..Dk, S...] and indices [I..., k] take updates
/// [I..., S...].
struct ScatterNd {
  Update update = Update::REPLACE;  ///< What an update does.
};

}  // namespace weft
#pragma GCC visibility pop

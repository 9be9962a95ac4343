#pragma once

#include <optional>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// NumPy's `x[start:stop:step]` on some axes. Any type and layout. A negative index counts from the
/// end, and one beyond the axis is clamped. Throws on a step of zero or an axis listed twice.
struct Slice {
  Dims start = {};  ///< The first index; by default the end that the step leaves from.
  Dims stop = {};   ///< The index to stop before; by default past the other end.
  Dims step = {};   ///< 1 by default; negative walks backwards.
  Dims axes = {};   ///< The axes that the lists above refer to; by default the first ones.

  /// The output as strides over the input; there always are.
  std::optional<View> view(const TensorInfo& input) const;
};

/// A box over the last axes, which may leave the input. Any type and layout. Throws on a negative
/// size, or if the box leaves an input whose channels have no one code for `fill`.
struct Crop {
  Dims start = {};  ///< The box's lowest corner; a negative one lies outside the input.
  Shape size = {};  ///< The box's extents, as many as `start` has.
  Dims flip = {};   ///< Axes of the tensor to reverse afterwards.
  double fill = 0;  ///< The real value outside the input, rounded and saturated to its type.

  /// The output as strides over the input, if the box lies inside it.
  std::optional<View> view(const TensorInfo& input) const;
};

}  // namespace weft
#pragma GCC visibility pop

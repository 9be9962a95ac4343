#pragma once

#include <optional>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Repeats along new axes and axes of extent 1. Any type and layout, quantised per tensor or not at
/// all. Throws if the shapes do not broadcast.
struct Expand {
  Shape shape = {};  ///< The output has what this and the input's shape broadcast to.

  /// The output as strides over the input; there always are.
  std::optional<View> view(const TensorInfo& input) const;
};

/// NumPy's `tile`: whole copies of the input, side by side. Any type and layout, quantised per
/// tensor or not at all.
struct Repeat {
  Dims copies = {};  ///< For each of the input's axes; zero is legal.
};

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <optional>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The same elements in the same row-major order, under another shape. Any type and layout.
/// Throws if the counts differ, or if an axis with scales of its own is split or merged.
struct Reshape {
  Shape shape = {};  ///< The output's extents; one may be -1, for whatever remains. 0 means 0.

  /// The output as strides over the input, if there are any.
  std::optional<View> view(const TensorInfo& input) const;
};

/// A reshape to a matrix. Any type and layout. Throws as `Reshape` does, and on a bad axis.
struct Flatten {
  std::int64_t axis = 1;  ///< The axes before it make the rows; from -rank to rank.

  /// The output as strides over the input, if there are any.
  std::optional<View> view(const TensorInfo& input) const;
};

/// Reorders the axes. Any type and layout. Throws unless `order` lists each axis once.
struct Transpose {
  Dims order = {};  ///< The input's axis for each of the output's; by default reversed.

  /// The output as strides over the input; there always are.
  std::optional<View> view(const TensorInfo& input) const;
};

}  // namespace weft
#pragma GCC visibility pop

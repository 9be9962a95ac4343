#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Lays patches over an image where a sliding window would read them, and sums where they overlap;
/// also called col2im. Each list has one value for each of the one to three spatial axes.
/// Inputs: f32 patches [N, taps, C, grid...], whose taps count through the window in row-major
/// order, and an optional f32 bias [C]. Output: [N, C, spatial...], where an axis has
/// (grid - 1) stride + (window - 1) dilation + 1 elements, less the padding, plus `output_padding`.
struct OverlapAdd {
  Dims window = {};          ///< The size of a patch; required.
  Dims stride = {};          ///< From one patch to the next; 1 by default.
  Dims padding = {};         ///< Cut off both sides of each axis, or all befores and then afters.
  Dims dilation = {};        ///< From one tap to the next; 1 by default.
  Dims output_padding = {};  ///< Added after each axis; 0 by default.

  /// One per element of the patches.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

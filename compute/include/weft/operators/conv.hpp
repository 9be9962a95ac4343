#pragma once

#include <weft/operators/elementwise.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Convolution (cross-correlation) over one to three spatial axes, in a float type.
/// Inputs: x [N, C, spatial...], weights [M, C / groups, window...], an optional bias [M], and the
/// epilogue's residual if it has one. Output: [N, M, spatial...]. The bias may always be f32.
struct Conv {
  Dims stride = {};    ///< Per spatial axis; 1 by default.
  Dims padding = {};   ///< Zeros on both sides of each axis, or all befores and then all afters.
  Dims dilation = {};  ///< Per spatial axis; 1 by default.
  std::int64_t groups = 1;  ///< Independent groups of channels; C makes it depthwise.
  Epilogue epilogue = {};   ///< Fused work on the result.

  /// Two per multiply-add of the direct method.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What a pool makes of the elements in a window. A NaN among them gives NaN.
enum class PoolKind : std::uint8_t {
  MAX,      ///< The largest; padding never counts. Of no elements, the lowest value of the type.
  AVERAGE,  ///< The mean. Of no elements, zero.
  L2,       ///< The root of the mean square. Of no elements, zero.
};

/// Where a pool's windows lie. Each list has one value per spatial axis.
struct PoolOptions {
  Dims window = {};    ///< The size of a window; required.
  Dims stride = {};    ///< 1 by default.
  Dims padding = {};   ///< On both sides of each axis, or all befores and then all afters.
  Dims dilation = {};  ///< 1 by default.
  /// Keeps a last window that overhangs the padding, unless it starts past the input.
  bool ceil_mode = false;
  /// Counts the padding as zeros in a mean. Overhang beyond the padding never counts.
  bool count_padding = false;
};

/// Pooling over one to three spatial axes. Input: [N, C, spatial...] in a float type or, for the
/// maximum, in 8-bit integers. The output has the same type, quantisation, N and C.
struct Pool {
  PoolKind kind = PoolKind::MAX;  ///< What it computes.
  PoolOptions options = {};       ///< Its windows.

  /// One per element of each window.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

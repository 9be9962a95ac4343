#pragma once

#include <weft/operators/elementwise.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Matrix product in a float type; also the fully connected layer.
/// Inputs: a [batch..., M, K], b [batch..., K, N], an optional bias [N], and the epilogue's
/// residual if it has one. Batch axes broadcast. Output: [batch..., M, N]. The bias may always be
/// f32.
struct MatMul {
  bool transpose_b = false;  ///< b is [batch..., N, K], as fully connected weights are stored.
  Epilogue epilogue = {};    ///< Fused work on the result.

  /// Two per multiply-add.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

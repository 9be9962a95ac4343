#pragma once

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/value.hpp>

namespace weft {

/// Convolution over one to three spatial axes. Operator type "conv".
/// @param x [N, C, spatial...] in a float type and any layout; channels last is fastest.
/// @param weights [M, C / groups, window...] in the same type; constants are packed once.
/// @param bias [M] in the same type, or `{}` for none.
/// @param options the stride, padding, dilation and groups.
/// @return [N, M, spatial...].
/// @throws Error if types or channels disagree, or the window does not fit the padded input.
Value conv(const Value& x, const Value& weights, const Value& bias = {}, const Conv& options = {});

/// `conv` for images: it also throws unless `x` is [N, C, H, W].
Value conv2d(const Value& x, const Value& weights, const Value& bias = {},
             const Conv& options = {});

/// A fully connected layer. Operator type "linear".
/// @param x [batch..., M, K] in a float type and any layout.
/// @param weights [N, K] in the same type; constants are packed once.
/// @param bias [N] in the same type, or `{}` for none.
/// @return [batch..., M, N].
/// @throws Error if types or feature counts disagree.
Value linear(const Value& x, const Value& weights, const Value& bias = {});

/// The matrix product. Operator type "matmul".
/// @param a [batch..., M, K] in a float type and any layout.
/// @param b [batch..., K, N] in the same type. Batch axes broadcast.
/// @return [batch..., M, N].
/// @throws Error if types, K or the batch axes disagree.
Value matmul(const Value& a, const Value& b);

}  // namespace weft

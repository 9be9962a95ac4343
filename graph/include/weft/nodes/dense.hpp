#pragma once

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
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

/// The parameters of `conv_transpose`: those of the convolution that it reverses.
struct ConvTransposeOptions {
  Dims stride = {};    ///< Per spatial axis, how much larger the result is; 1 by default.
  Dims padding = {};   ///< Cut off both sides of each axis, or all befores and then all afters.
  Dims dilation = {};  ///< Per spatial axis; 1 by default.
  std::int64_t groups = 1;   ///< Independent groups of channels.
  Dims output_padding = {};  ///< Added after each axis; 0 by default.
};

/// Transposed convolution over one to three spatial axes: each input pixel adds its multiple of the
/// filters to the result. Layer type "conv_transpose".
/// @param x [N, C, spatial...] in f32, f16 or bf16 and any layout; it is computed in f32.
/// @param weights [C, M / groups, window...] in the same type, as in PyTorch and ONNX.
/// @param bias [M] in the same type, or `{}` for none.
/// @param options the stride, padding, dilation and groups.
/// @return [N, M, spatial...], where an axis has (extent - 1) stride + (window - 1) dilation + 1
/// elements, less the padding, plus the output padding.
/// @throws Error if types or channels disagree, or a spatial axis of `x` or the result is empty.
Value conv_transpose(const Value& x, const Value& weights, const Value& bias = {},
                     const ConvTransposeOptions& options = {});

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

/// What the integer products subtract from their operands first. Each has its operand's type and
/// broadcasts to it; `{}` stands for zero.
struct ZeroPoints {
  Value left = {};   ///< Of `x` or `a`.
  Value right = {};  ///< Of `weights` or `b`.
};

/// `conv` of 8-bit integers, exact at any size. Layer type "conv_integer".
/// @param x [N, C, spatial...], i8 or u8 in any layout. A `Quantization` is ignored.
/// @param weights [M, C / groups, window...], i8 or u8.
/// @param zero_points what to subtract; the padding is zero after that.
/// @param options as for `conv`, without an epilogue.
/// @return the sums as i32, which wrap.
/// @throws Error on other types, or as `conv` does.
Value conv_integer(const Value& x, const Value& weights, const ZeroPoints& zero_points = {},
                   const Conv& options = {});

/// `matmul` of 8-bit integers; types and errors are those of `conv_integer`. Layer type
/// "matmul_integer".
Value matmul_integer(const Value& a, const Value& b, const ZeroPoints& zero_points = {});

}  // namespace weft
#pragma GCC visibility pop

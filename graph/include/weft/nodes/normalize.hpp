#pragma once

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/lrn.hpp>
#include <weft/operators/normalize.hpp>
#include <weft/operators/softmax.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// exp(x) / sum(exp(x)) along one axis, without overflow.
/// @param x a float type in any layout.
/// @param axis the axis that sums to one; negative counts from the end.
/// @return the type and shape of `x`.
/// @throws Error on another type, or an axis that `x` does not have.
Value softmax(const Value& x, std::int64_t axis = -1);

/// The logarithm of `softmax`, without underflow.
Value log_softmax(const Value& x, std::int64_t axis = -1);

/// Local response normalisation across channels, as in AlexNet and ONNX.
/// @param x [N, C, ...] in a float type and any layout.
/// @param options the window's size and the constants of the formula.
/// @return the type and shape of `x`.
/// @throws Error on another type or rank, or an option outside its range.
Value lrn(const Value& x, const Lrn& options = {});

/// `lrn` within each channel: the mean square is that of a window of `options.size` along each of
/// the last `axes` spatial axes. It adds an L2 pool and an element-wise node.
/// @throws Error as `lrn` does, or if `x` has fewer spatial axes than that, or more than three.
Value lrn_in_map(const Value& x, const Lrn& options = {}, int axes = 2);

/// Batch normalisation with fixed statistics. Constant ones fold into a preceding convolution.
/// @param x [N, C, ...] in a float type and any layout.
/// @param scale [C], in any float type.
/// @param bias likewise.
/// @param mean likewise.
/// @param variance likewise.
/// @param options the epsilon that is added to the variance.
/// @return (x - mean) scale / sqrt(variance + epsilon) + bias, in the type and shape of `x`.
/// @throws Error on other types or shapes, or a negative epsilon.
Value batch_norm(const Value& x, const Value& scale, const Value& bias, const Value& mean,
                 const Value& variance, const BatchNorm& options = {});

/// Where `layer_norm` and `rms_norm` take their statistics.
struct LayerNormOptions {
  std::int64_t axis = -1;  ///< A slice is this axis and all after it.
  float epsilon = 1e-5F;   ///< Added to the variance or the mean square.
};

/// (x - mean) / sqrt(variance + epsilon) scale + bias, over the last axes. Operator type
/// "normalize", as for the four functions below.
/// @param x a float type in any layout.
/// @param scale the shape of a slice in any float type, or `{}` for ones.
/// @param bias likewise, or `{}` for zeros.
/// @param options the first axis of a slice, and epsilon.
/// @return the type and shape of `x`.
/// @throws Error on other types or shapes, an axis that `x` does not have, or a negative epsilon.
Value layer_norm(const Value& x, const Value& scale = {}, const Value& bias = {},
                 const LayerNormOptions& options = {});

/// x / sqrt(mean square + epsilon) scale. Otherwise as `layer_norm`.
Value rms_norm(const Value& x, const Value& scale = {}, const LayerNormOptions& options = {});

/// `layer_norm` of each channel of each image in x [N, C, spatial...], with `scale` and `bias` [C].
Value instance_norm(const Value& x, const Value& scale = {}, const Value& bias = {},
                    float epsilon = 1e-5F);

/// `instance_norm` with the statistics of `groups` runs of channels, over x [N, C, ...]. It also
/// throws unless `groups` divides C.
Value group_norm(const Value& x, std::int64_t groups, const Value& scale = {},
                 const Value& bias = {}, float epsilon = 1e-5F);

/// x / max(sqrt(sum of squares), epsilon) along one axis. Types and errors are those of
/// `layer_norm`.
Value l2_normalize(const Value& x, std::int64_t axis = -1, float epsilon = 1e-12F);

}  // namespace weft
#pragma GCC visibility pop

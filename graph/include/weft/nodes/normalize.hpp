#pragma once

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/lrn.hpp>
#include <weft/operators/softmax.hpp>
#include <weft/value.hpp>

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

}  // namespace weft

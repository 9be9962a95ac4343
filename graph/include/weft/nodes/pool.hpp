#pragma once

#include <weft/operators/overlap_add.hpp>
#include <weft/operators/pool.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The largest element of each window; NaN if one is. Padding never counts.
/// @param x [N, C] and one to three spatial axes, in a float type, i8 or u8, and any layout.
/// @param options the window, and its stride (1 by default), padding and dilation.
/// @return [N, C, spatial...] with the type and quantisation of `x`.
/// @throws Error on another type, or if the window does not fit the padded input.
Value max_pool(const Value& x, const PoolOptions& options);

/// The mean of each window. As `max_pool`, but for float types only; `options.count_padding` says
/// whether the padding counts as zeros.
Value average_pool(const Value& x, const PoolOptions& options);

/// The root of the mean square of each window. Otherwise as `average_pool`.
Value l2_pool(const Value& x, const PoolOptions& options);

/// The `p`-norm of each window, (sum |x|^p)^(1/p), with the padding as zeros. Otherwise as
/// `average_pool`; it also throws unless `p` is positive and finite. Layer type "lp_pool".
Value lp_pool(const Value& x, float p, const PoolOptions& options);

/// Where `max_pool` finds each of its results: the window's first NaN, or else the first of its
/// largest elements. Layer type "max_pool_indices".
/// @param x as for `max_pool`, but not bf16.
/// @param options as for `max_pool`.
/// @return i64 positions that count through all of `x` in row-major order.
/// @throws Error as `max_pool` does, and if a window holds nothing but padding.
Value max_pool_indices(const Value& x, const PoolOptions& options);

/// Puts pooled elements back where they were found, among zeros. Layer type "max_unpool".
/// @param x [N, C, spatial...] of any type and layout.
/// @param indices i32 or i64 in the shape of `x`, as `max_pool_indices` gives them. A negative one
/// counts from the end, one out of range drops its element, and of equal ones the last wins.
/// @param size the result's spatial extents.
/// @throws Error if the shapes or types do not fit.
Value max_unpool(const Value& x, const Value& indices, const Shape& size);

/// Sums overlapping patches into an image.
/// @param patches f32 [N, taps, C, grid...] in any layout; adjacent channels are fastest.
/// @param bias f32 [C], or `{}` for none.
/// @param options the patches' size, and where they lie.
/// @return [N, C, spatial...].
/// @throws Error on another type or number of taps, or if a spatial axis is or would be empty.
Value overlap_add(const Value& patches, const Value& bias, const OverlapAdd& options);

/// The mean of each channel: `reduce_mean` over the spatial axes, which is also its operator type.
/// @param x [N, C, spatial...] in any layout, and in a type that `reduce_mean` takes.
/// @return [N, C, 1...].
/// @throws Error on another type, or if there is no spatial axis.
Value global_average_pool(const Value& x);

/// The largest element of each channel, by `reduce_max`. Otherwise as `global_average_pool`.
Value global_max_pool(const Value& x);

}  // namespace weft
#pragma GCC visibility pop

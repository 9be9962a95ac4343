#pragma once

#include <weft/operators/pool.hpp>
#include <weft/value.hpp>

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

/// The mean of each channel: `reduce_mean` over the spatial axes, which is also its operator type.
/// @param x [N, C, spatial...] in any layout, and in a type that `reduce_mean` takes.
/// @return [N, C, 1...].
/// @throws Error on another type, or if there is no spatial axis.
Value global_average_pool(const Value& x);

/// The largest element of each channel, by `reduce_max`. Otherwise as `global_average_pool`.
Value global_max_pool(const Value& x);

}  // namespace weft

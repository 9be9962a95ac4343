#pragma once

#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/scatter.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Slices along one axis, such as the rows of an embedding table.
/// @param x any type and layout.
/// @param indices i32 or i64, of any shape. A negative one counts from the end, and one out of
/// range gives real zeros.
/// @param axis the axis that they select from.
/// @return the shape of `x`, with that of `indices` in place of `axis`.
/// @throws Error if there is no such axis, or the result would have more than `kMaxRank` axes.
Value gather(const Value& x, const Value& indices, std::int64_t axis = 0);

/// One element per index: `y[i][j] = x[i][indices[i][j]]` for axis 1.
/// @param x any type and layout.
/// @param indices as for `gather`, with the rank of `x` and no longer than it on the other axes.
/// @param axis the axis that they select from.
/// @throws Error if there is no such axis, or the shapes do not fit.
Value gather_elements(const Value& x, const Value& indices, std::int64_t axis = 0);

/// One slice per tuple of indices.
/// @param x [B..., D1..Dk, S...] of any type and layout.
/// @param indices [B..., I..., k], otherwise as for `gather`.
/// @param batch_axes the number of axes in B.
/// @return [B..., I..., S...].
/// @throws Error if the batches differ, or the tuples are empty or too long.
Value gather_nd(const Value& x, const Value& indices, std::int64_t batch_axes = 0);

/// `x` with `updates` applied, in row-major order, where `gather_elements` would read.
/// @param x any layout; any type to replace, else a float type, i32 or i64.
/// @param indices as for `gather_elements`; one out of range drops its update.
/// @param updates the type of `x` and the shape of `indices`.
/// @param options the axis, and what an update does.
/// @throws Error if there is no such axis, or the types or shapes do not fit.
Value scatter_elements(const Value& x, const Value& indices, const Value& updates,
                       const ScatterElements& options = {});

/// `x` with `updates` applied, in row-major order, where `gather_nd` would read.
/// @param x [D1..Dk, S...] in any layout; any type to replace, else a float type, i32 or i64.
/// @param indices [I..., k]; a tuple out of range drops its update.
/// @param updates [I..., S...], of the type of `x`.
/// @param update what an update does.
/// @throws Error if the types or shapes do not fit.
Value scatter_nd(const Value& x, const Value& indices, const Value& updates,
                 Update update = Update::REPLACE);

/// Running totals along an axis.
/// @param x a float type, i32 or i64, in any layout.
/// @param options the axis, the direction, and whether a total includes its own position.
/// @throws Error on another type, or if there is no such axis.
Value cumulative_sum(const Value& x, const CumulativeSum& options = {});

/// Broadcasts, as a view.
/// @param x any type and layout.
/// @param shape where this has a 1, the extent of `x` stays.
/// @throws Error if the shapes do not broadcast.
Value expand(const Value& x, const Shape& shape);

/// Whole copies of `x`, side by side.
/// @param x any type and layout.
/// @param copies how many along each axis.
/// @throws Error on a negative count, or unless there is one for each axis.
Value tile(const Value& x, const Dims& copies);

}  // namespace weft
#pragma GCC visibility pop

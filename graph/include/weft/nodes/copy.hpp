#pragma once

#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/slice.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The same elements in row-major order under another shape; a view where the strides allow.
/// @param x any type and layout.
/// @param shape the new extents; one may be -1, for whatever remains.
/// @throws Error if the numbers of elements differ.
Value reshape(const Value& x, const Shape& shape);

/// A reshape to a matrix.
/// @param x any type and layout.
/// @param axis the axes before it make the rows.
/// @throws Error if the axis is out of range.
Value flatten(const Value& x, std::int64_t axis = 1);

/// Reorders the axes, as a view.
/// @param x any type and layout.
/// @param order the input's axis for each of the output's; by default reversed.
/// @throws Error unless `order` lists each axis once.
Value transpose(const Value& x, const Dims& order = {});

/// Joins tensors along one axis.
/// @param parts one or more, of any one type, each in any layout.
/// @param axis the axis that grows.
/// @throws Error unless the parts agree in type, quantisation and every other axis.
Value concat(const std::vector<Value>& parts, std::int64_t axis = 1);

/// Spreads channels over blocks of pixels: the last layer of a super-resolution network.
/// @param x [N, C b b, H, W] of any type and layout; one and three spatial axes work alike.
/// @param block the side of a block, b.
/// @param order how the channels are ordered; CRD is PyTorch's pixel shuffle.
/// @return [N, C, H b, W b].
/// @throws Error unless the block's size divides the channels.
Value depth_to_space(const Value& x, std::int64_t block, BlockOrder order = BlockOrder::DCR);

/// The inverse of `depth_to_space`.
/// @param x [N, C, spatial...] of any type and layout.
/// @param block the side of a block.
/// @param order how the result's channels are ordered.
/// @throws Error unless `block` divides each spatial axis.
Value space_to_depth(const Value& x, std::int64_t block, BlockOrder order = BlockOrder::DCR);

/// Spreads the images of a batch over blocks of pixels, then crops.
/// @param x [by bx N, C, H, W] of any type and layout; one and three spatial axes work alike.
/// @param options the block, the crops and the first spatial axis.
/// @return [N, C, H by, W bx], less the crops.
/// @throws Error unless the block's size divides the batch and the crops fit.
Value batch_to_space(const Value& x, const BatchToSpace& options);

/// The inverse of `batch_to_space`; it pads with real zero.
/// @param x [N, C, spatial...] of any type and layout.
/// @param options the block, the padding and the first spatial axis.
/// @throws Error unless the block divides each padded axis.
Value space_to_batch(const Value& x, const SpaceToBatch& options);

/// A box over the last axes; a view if it lies inside `x`.
/// @param x any type and layout.
/// @param box its corner and size, the axes to flip, and the value outside `x`.
/// @throws Error on a negative size, or on more axes than `x` has.
Value crop(const Value& x, const Crop& box);

/// NumPy's `x[start:stop:step]`, as a view.
/// @param x any type and layout.
/// @param ranges the bounds and steps, and the axes that they refer to.
/// @throws Error on a step of zero, an axis listed twice, or lists of different lengths.
Value slice(const Value& x, const Slice& ranges);

/// Extends the last axes.
/// @param x any type and layout.
/// @param options how far on each side, and with what.
/// @throws Error on padding that the mode cannot give.
Value pad(const Value& x, const Pad& options);

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/value.hpp>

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

}  // namespace weft

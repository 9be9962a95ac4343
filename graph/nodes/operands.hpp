// How element-wise functions treat their operands.
#pragma once

#include <weft/operators/typed.hpp>
#include <weft/value.hpp>

namespace weft {

// The number, if `value` is a float32 constant with no axes.
const float* plain_float(const Value& value);

// Adds a function of two operands; a plain float takes the other's type.
Value typed_binary(TypedOp op, const Value& x, const Value& y);

// `x`, then the scales and the zero points as constants that broadcast to it.
std::vector<Value> with_scales(const Value& x, const Quantization& quantization);

}  // namespace weft

// Between a `Quantization` and the operands of `QUANTIZE` and `DEQUANTIZE`.
#pragma once

#include <array>
#include <optional>

#include <weft/operator.hpp>

namespace weft {

// The scales and the zero points, shaped to broadcast to a tensor of this shape.
std::array<Tensor, 2> conversion_parameters(const Quantization& quantization, const Shape& shape);

// The inverse, for x, scales and zero points. Nothing unless those two are constants that a
// `Quantization` of x can hold.
std::optional<Quantization> fixed_quantization(Operands inputs);

}  // namespace weft

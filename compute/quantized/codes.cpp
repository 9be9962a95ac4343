#include "compute/quantized/codes.hpp"

#include <algorithm>
#include <cmath>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

std::size_t channel_in(const Quantization& quantization, std::int64_t channel) {
  return quantization.channels() > 1 ? channel : 0;
}

std::int32_t saturated(std::int32_t code, DataType type) {
  return type == DataType::U8 ? std::clamp(code, 0, 255) : std::clamp(code, -128, 127);
}

}  // namespace

void require_codes(const TensorInfo& tensor, std::string_view role, std::optional<int> axis) {
  require_type(tensor, role, {DataType::I8, DataType::U8});
  const Quantization& codes = tensor.quantization;
  require(codes.channels() <= 1 || codes.axis() == axis,
          "{} has scales along axis {}; expected one scale{}", role, codes.axis(),
          axis ? message(", or scales along axis {}", *axis) : "");
  for (std::size_t channel = 0; channel < codes.channels(); ++channel) {
    const std::int32_t zero = codes.zero_point(channel);
    require(zero == saturated(zero, tensor.type), "{} has the zero point {}; expected an {}", role,
            zero, tensor.type);
  }
}

TensorInfo output_of(const Codes& codes, const Shape& shape) {
  TensorInfo output(codes.type, shape, codes.quantization);
  require_codes(output, "the result");
  require(codes.low <= codes.high, "the least code is {}; expected at most the greatest, {}",
          codes.low, codes.high);
  return output;
}

TensorInfo output_of(const Lookup& lookup, const Shape& shape) {
  require(lookup.table.size() == 256, "the table has {} entries; expected 256",
          lookup.table.size());
  return output_of(Codes{lookup.type, lookup.quantization}, shape);
}

float scale_of(const TensorInfo& tensor, std::int64_t channel) {
  return tensor.quantization.scale(channel_in(tensor.quantization, channel));
}

std::int32_t zero_point_of(const TensorInfo& tensor, std::int64_t channel) {
  return tensor.quantization.zero_point(channel_in(tensor.quantization, channel));
}

Rounding::Rounding(const Codes& codes)
    : zero_point(codes.quantization.zero_point()),
      low(saturated(codes.low, codes.type)),
      high(saturated(codes.high, codes.type)) {}

std::int32_t Rounding::operator()(float steps) const {
  const float kept = std::clamp<float>(steps, low - zero_point, high - zero_point);
  return static_cast<std::int32_t>(std::nearbyint(kept)) + zero_point;
}

// The bounds keep every product with an int32 finite and normal, so no target meets a NaN or
// flushes a denormal.
float factor_of(float a, float b, double c) {
  return static_cast<float>(std::clamp(static_cast<double>(a) * b / c, 0x1p-126, kMostFactor));
}

CodeFormula::CodeFormula(const QuantizedArithmetic& op, const Quantization& x,
                         const Quantization& y)
    : multiplies(op.op == ElementOp::MUL),
      x_zero_point(x.zero_point()),
      y_zero_point(y.zero_point()),
      x_factor(factor_of(x.scale(), multiplies ? y.scale() : 1, op.result.quantization.scale())),
      y_factor(factor_of(y.scale(), 1, op.result.quantization.scale()) *
               (op.op == ElementOp::SUB ? -1.0F : 1.0F)),
      rounding(op.result) {}

std::int32_t CodeFormula::operator()(std::int32_t x, std::int32_t y) const {
  const auto left = static_cast<float>(x - x_zero_point);
  const auto right = static_cast<float>(y - y_zero_point);
  return rounding(multiplies ? left * right * x_factor : left * x_factor + right * y_factor);
}

}  // namespace weft

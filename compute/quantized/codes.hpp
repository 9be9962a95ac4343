// The arithmetic of 8-bit codes, as the host prepares it for every target.
#pragma once

#include <string_view>

#include <weft/operators/quantized.hpp>

namespace weft {

// Throws unless the tensor is I8 or U8 with one scale, or with one for each index of `axis`.
void require_codes(const TensorInfo& tensor, std::string_view role, std::optional<int> axis = {});

// The tensor of this shape that holds `codes`, or what `lookup` gives. Throws if they are not
// valid.
TensorInfo output_of(const Codes& codes, const Shape& shape);
TensorInfo output_of(const Lookup& lookup, const Shape& shape);

// Of `channel`, whether there is one for each or one for all.
float scale_of(const TensorInfo& tensor, std::int64_t channel);
std::int32_t zero_point_of(const TensorInfo& tensor, std::int64_t channel);

// `Codes` as numbers, with the type's own range in the bounds.
struct Rounding {
  std::int32_t zero_point;
  std::int32_t low;
  std::int32_t high;

  explicit Rounding(const Codes& codes);
  std::int32_t operator()(float steps) const;
};

inline constexpr double kMostFactor = 0x1p96;

// a b / c as a normal float32, of `kMostFactor` at most.
float factor_of(float a, float b, double c);

// `QuantizedArithmetic` as numbers. A difference is a sum whose `y_factor` is negative, and a
// product has only `x_factor`.
struct CodeFormula {
  bool multiplies;
  std::int32_t x_zero_point;
  std::int32_t y_zero_point;
  float x_factor;
  float y_factor;
  Rounding rounding;

  CodeFormula(const QuantizedArithmetic& op, const Quantization& x, const Quantization& y);
  std::int32_t operator()(std::int32_t x, std::int32_t y) const;
};

}  // namespace weft

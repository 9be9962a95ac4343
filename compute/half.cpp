#include "compute/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft {

float to_float(Half value) {
  const int exponent = (value.bits >> 10) & 0x1f;
  const auto fraction = static_cast<float>(value.bits & 0x3ff);
  float magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
  return value.bits & 0x8000 ? -magnitude : magnitude;
}

float to_float(BFloat16 value) { return std::bit_cast<float>(std::uint32_t{value.bits} << 16); }

Half to_half(float value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const float magnitude = std::abs(value);
  int bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  if (magnitude < 65520) {
    // The leading bit of a normal number carries into the exponent field.
    const int exponent = std::max(std::ilogb(magnitude), -14);
    const auto steps = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    bits = ((exponent + 14) << 10) + steps;
  }
  return {static_cast<std::uint16_t>(sign | bits)};
}

BFloat16 to_bfloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t rounded =
      std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + ((bits >> 16) & 1);
  return {static_cast<std::uint16_t>(rounded >> 16)};
}

}  // namespace weft

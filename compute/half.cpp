#include "compute/half.hpp"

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
  const auto wide = std::bit_cast<std::uint32_t>(magnitude);
  std::uint32_t bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  if (magnitude < 0x1p-14F) {
    // Floats from one half up lie as far apart as subnormal halves, so the addition rounds.
    bits = std::bit_cast<std::uint32_t>(magnitude + 0.5F) - std::bit_cast<std::uint32_t>(0.5F);
  } else if (magnitude < 65520) {
    bits = (wide - ((127 - 15) << 23) + 0xfff + ((wide >> 13) & 1)) >> 13;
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

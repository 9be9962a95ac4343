// Any storage type as float32 lanes, so that one kernel body serves them all.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// The first `count` elements as floats, without dequantising; the other lanes are zero.
template <class T>
WEFT_INLINE Floats load_floats(const T* from, std::int64_t count = kFloatLanes) {
  if constexpr (std::is_same_v<T, Half>) {
    return from_half(load_first<HalfBits>(from, count));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return bit_cast<Floats>(convert<std::uint32_t>(load_first<HalfBits>(from, count)) << 16);
  } else if constexpr (sizeof(T) < sizeof(float)) {
    return convert<float>(convert<std::int32_t>(load_first<Vector<T, kFloatLanes>>(from, count)));
  } else {
    return convert<float>(load_first<Vector<T, kFloatLanes>>(from, count));
  }
}

// Rounds to nearest, ties to even. Integers, of 8 or 16 bits, saturate, and NaN becomes zero.
template <class T>
WEFT_INLINE void store_floats(T* to, Floats x, std::int64_t count = kFloatLanes) {
  const auto is_number = x == x;  // NOLINT(misc-redundant-expression): false for NaN.
  if constexpr (std::is_same_v<T, float>) {
    store_first(to, x, count);
  } else if constexpr (std::is_same_v<T, Half>) {
    store_first(to, to_half(x), count);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const auto bits = bit_cast<Vector<std::uint32_t, kFloatLanes>>(x);
    const auto rounded = is_number ? bits + 0x7fff + ((bits >> 16) & 1) : bits | 0x400000;
    store_first(to, convert<std::uint16_t>(rounded >> 16), count);
  } else {
    static_assert(sizeof(T) <= 2);
    constexpr int kCodes = 1 << (8 * sizeof(T));
    constexpr int kLowest = std::is_signed_v<T> ? -kCodes / 2 : 0;
    x = clamp(is_number ? x : Floats{}, floats(kLowest), floats(kLowest + kCodes - 1));
    store_first(to, convert<T>(convert<std::int32_t>(round(x))), count);
  }
}

}  // namespace weft::cpu::WEFT_ISA

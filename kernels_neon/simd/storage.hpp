// Any storage type as float32 lanes, so that one kernel body serves them all.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Bytes as 32-bit lanes. In one step, GCC 12 would convert them lane by lane.
template <class V>
WEFT_INLINE Ints widen_bytes(V bytes) {
  [[maybe_unused]] constexpr bool kSigned = std::is_signed_v<LaneOf<V>>;
#if defined(WEFT_ISA_AVX512)
  const auto bits = bit_cast<__m128i>(bytes);
  return bit_cast<Ints>(kSigned ? _mm512_maskz_cvtepi8_epi32(kAllLanes, bits)
                                : _mm512_maskz_cvtepu8_epi32(kAllLanes, bits));
#elif defined(WEFT_ISA_AVX2)
  const __m128i bits = _mm_cvtsi64_si128(bit_cast<std::int64_t>(bytes));
  return bit_cast<Ints>(kSigned ? _mm256_cvtepi8_epi32(bits) : _mm256_cvtepu8_epi32(bits));
#elif defined(WEFT_ISA_NEON)
  const uint8x8_t bits = vreinterpret_u8_u32(vdup_n_u32(bit_cast<std::uint32_t>(bytes)));
  const int16x8_t shorts =
      kSigned ? vmovl_s8(vreinterpret_s8_u8(bits)) : vreinterpretq_s16_u16(vmovl_u8(bits));
  return vmovl_s16(vget_low_s16(shorts));
#else
  return convert<std::int32_t>(convert<std::int16_t>(bytes));
#endif
}

// The first `count` elements as floats, without dequantising; the other lanes are zero.
template <class T>
WEFT_INLINE Floats load_floats(const T* from, std::int64_t count = kFloatLanes) {
  if constexpr (std::is_same_v<T, Half>) {
    return from_half(load_first<HalfBits>(from, count));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return bit_cast<Floats>(convert<std::uint32_t>(load_first<HalfBits>(from, count)) << 16);
  } else if constexpr (sizeof(T) == 1) {
    return convert<float>(widen_bytes(load_first<Vector<T, kFloatLanes>>(from, count)));
  } else if constexpr (sizeof(T) == 2) {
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
    const Ints codes = convert<std::int32_t>(round(x));
    if constexpr (kIsa == Isa::AVX512) return store_first(to, convert<T>(codes), count);
    store_first(to, convert<T>(convert<std::int16_t>(codes)), count);  // As in `widen_bytes`.
  }
}

}  // namespace weft::cpu::WEFT_ISA

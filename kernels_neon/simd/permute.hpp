// Moving lanes about, within and between vectors.
#pragma once

#include <utility>

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Lane i of the result is lane `Source::of(i)` of `a` followed by `b`.
template <class Source, class V>
WEFT_INLINE V permute(V a, V b) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, Source::of(kLane)...);
  }(std::make_integer_sequence<int, kLanesOf<V>>{});
}

// 0, 1, 2 and so on.
template <class V>
inline constexpr V kLaneNumbers = []<int... kLane>(std::integer_sequence<int, kLane...>) {
  return V{kLane...};
}(std::make_integer_sequence<int, kLanesOf<V>>{});

// `lookup(table, index)` picks lanes by indices known only at run time; -1 gives zero. It exists
// for 16 bytes if `kHasLookup`, and for `WideLookup` and `WideByteLookup`: the widest form, and the
// widest in bytes.
using ByteLookup = Vector<std::int8_t, 16>;

#if defined(__aarch64__)
inline constexpr bool kHasLookup = true;
using WideLookup = ByteLookup;
WEFT_INLINE ByteLookup lookup(ByteLookup table, ByteLookup index) {
  return vqtbl1q_s8(table, vreinterpretq_u8_s8(index));
}
#elif defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
inline constexpr bool kHasLookup = true;
WEFT_INLINE ByteLookup lookup(ByteLookup table, ByteLookup index) {
  return bit_cast<ByteLookup>(_mm_shuffle_epi8(bit_cast<__m128i>(table), bit_cast<__m128i>(index)));
}
#else
inline constexpr bool kHasLookup = false;
using WideLookup = ByteLookup;
#endif

#if defined(WEFT_ISA_AVX512)
using WideLookup = Register<std::int16_t>;
WEFT_INLINE WideLookup lookup(WideLookup table, WideLookup index) {
  const auto lanes = bit_cast<__m512i>(index);
  return bit_cast<WideLookup>(_mm512_maskz_permutexvar_epi16(
      _mm512_cmpge_epi16_mask(lanes, __m512i{}), lanes, bit_cast<__m512i>(table)));
}

// The even bytes and the odd ones each fetch their 16-bit lane, and then pick a half of it.
using WideByteLookup = Register<std::int8_t>;
WEFT_INLINE WideByteLookup lookup(WideByteLookup table, WideByteLookup index) {
  const auto fetch = [&](int shift) {
    return _mm512_permutexvar_epi16(bit_cast<__m512i>(bit_cast<WideLookup>(index) >> shift),
                                    bit_cast<__m512i>(table));
  };
  const auto halves = bit_cast<__m512i>((kLaneNumbers<WideByteLookup> & 14) | (index & -127));
  constexpr __mmask64 kOdd = 0xaaaaaaaaaaaaaaaa;
  return bit_cast<WideByteLookup>(
      _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(fetch(1), halves), kOdd, fetch(9), halves));
}
#elif defined(WEFT_ISA_AVX2)
using WideLookup = Ints;
WEFT_INLINE WideLookup lookup(WideLookup table, WideLookup index) {
  const __m256i picked =
      _mm256_permutevar8x32_epi32(bit_cast<__m256i>(table), bit_cast<__m256i>(index));
  return bit_cast<WideLookup>(picked) & (index >= 0);
}
#endif

#if !defined(WEFT_ISA_AVX512)
using WideByteLookup = ByteLookup;
#endif

}  // namespace weft::cpu::WEFT_ISA

// From floats to bytes, four registers at a time.
#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

WEFT_INLINE Ints wrapping_add(Ints a, Ints b) {
  using Bits = Register<std::uint32_t>;
  return bit_cast<Ints>(bit_cast<Bits>(a) + bit_cast<Bits>(b));
}

#if defined(WEFT_ISA_AVX2)
// `rounded_bytes_above` for the lower halves of the four registers, and then for the upper ones.
WEFT_INLINE Register<std::uint8_t> bytes_by_halves(const Floats (&x)[4], std::int16_t low) {
  const auto half = [&](int i) {
    const __m256i shorts =
        _mm256_packs_epi32(_mm256_cvtps_epi32(x[i]), _mm256_cvtps_epi32(x[i + 1]));
    return _mm256_subs_epi16(shorts, _mm256_set1_epi16(low));
  };
  return bit_cast<Register<std::uint8_t>>(_mm256_packus_epi16(half(0), half(2)));
}
#endif

// By how much each lane, rounded with ties to even, is above `low`, or else zero. None may be more
// than 255 above it, except with AVX2 or AVX-512, which give 255 for any that fits an int32.
WEFT_INLINE Register<std::uint8_t> rounded_bytes_above(const Floats (&x)[4], std::int16_t low) {
  using Bytes = Register<std::uint8_t>;
#if defined(WEFT_ISA_NEON)
  const auto half = [&](int i) {
    const int16x8_t shorts =
        vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(x[i])), vcvtnq_s32_f32(x[i + 1]));
    return vqsubq_s16(shorts, vdupq_n_s16(low));
  };
  return bit_cast<Bytes>(vqmovun_high_s16(vqmovun_s16(half(0)), half(2)));
#elif defined(WEFT_ISA_AVX512)
  const auto half = [&](int i) {
    const __m512i shorts = _mm512_packs_epi32(_mm512_maskz_cvtps_epi32(kAllLanes, x[i]),
                                              _mm512_maskz_cvtps_epi32(kAllLanes, x[i + 1]));
    return _mm512_subs_epi16(shorts, _mm512_set1_epi16(low));
  };
  const auto words = bit_cast<Ints>(_mm512_packus_epi16(half(0), half(2)));
  return bit_cast<Bytes>(
      __builtin_shufflevector(words, words, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
#elif defined(WEFT_ISA_AVX2)
  const auto words = bit_cast<Ints>(bytes_by_halves(x, low));
  return bit_cast<Bytes>(__builtin_shufflevector(words, words, 0, 4, 1, 5, 2, 6, 3, 7));
#else
  // Adding this leaves the rounded number in the lowest bits.
  const auto bits = [&](int i) {
    return bit_cast<Register<std::int16_t>>(at_least(x[i], floats(low)) + 0x1.8p23F);
  };
  const auto half = [&](int i) {
    return bit_cast<Bytes>(alternate_lanes<0>(bits(i), bits(i + 1)));
  };
  return alternate_lanes<0>(half(0), half(2)) - static_cast<std::uint8_t>(low);
#endif
}

// Number `Index` of the narrower vectors that make up `whole`.
template <class Part, int Index, class V>
WEFT_INLINE Part part_of(V whole) {
  if constexpr (sizeof(Part) <= sizeof(std::uint64_t)) {
    return bit_cast<Part>(bit_cast<Register<UnsignedOfSize<sizeof(Part)>>>(whole)[Index]);
  } else {
    return pick_lanes<Index * kLanesOf<Part>, 1>(whole, whole,
                                                 std::make_index_sequence<kLanesOf<Part>>{});
  }
}

}  // namespace weft::cpu::WEFT_ISA

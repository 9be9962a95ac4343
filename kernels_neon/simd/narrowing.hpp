// From floats to bytes, four registers at a time.
#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

WEFT_INLINE Ints wrapping_add(Ints a, Ints b) {
  using Bits = Register<std::uint32_t>;
  return bit_cast<Ints>(bit_cast<Bits>(a) + bit_cast<Bits>(b));
}

// Narrowing works within each 16 bytes: those of the result come from the same 16 of each operand.

// Whether it saturates all lanes that fit an int32. Otherwise none may be too large for a byte.
inline constexpr bool kNarrowingSaturates = kIsa != Isa::PORTABLE;

// With ties to even.
WEFT_INLINE Register<std::int16_t> rounded_shorts(Floats a, Floats b) {
  using Shorts = Register<std::int16_t>;
#if defined(WEFT_ISA_NEON)
  return bit_cast<Shorts>(vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(a)), vcvtnq_s32_f32(b)));
#elif defined(WEFT_ISA_AVX512)
  return bit_cast<Shorts>(_mm512_packs_epi32(_mm512_maskz_cvtps_epi32(kAllLanes, a),
                                             _mm512_maskz_cvtps_epi32(kAllLanes, b)));
#elif defined(WEFT_ISA_AVX2)
  return bit_cast<Shorts>(_mm256_packs_epi32(_mm256_cvtps_epi32(a), _mm256_cvtps_epi32(b)));
#else
  // Adding this leaves the rounded number in the lowest bits.
  const auto bits = [](Floats x) {
    return bit_cast<Shorts>(at_least(x, floats(-0x1p14F)) + 0x1.8p23F);
  };
  return alternate_lanes<0>(bits(a), bits(b));
#endif
}

WEFT_INLINE Register<std::int16_t> saturated_difference(Register<std::int16_t> x, std::int16_t y) {
  using Shorts = Register<std::int16_t>;
#if defined(WEFT_ISA_NEON)
  return bit_cast<Shorts>(vqsubq_s16(bit_cast<int16x8_t>(x), vdupq_n_s16(y)));
#elif defined(WEFT_ISA_AVX512)
  return bit_cast<Shorts>(_mm512_subs_epi16(bit_cast<__m512i>(x), _mm512_set1_epi16(y)));
#elif defined(WEFT_ISA_AVX2)
  return bit_cast<Shorts>(_mm256_subs_epi16(bit_cast<__m256i>(x), _mm256_set1_epi16(y)));
#else
  return x - splat<Shorts>(y);
#endif
}

WEFT_INLINE Register<std::uint8_t> saturated_bytes(Register<std::int16_t> a,
                                                   Register<std::int16_t> b) {
  using Bytes = Register<std::uint8_t>;
#if defined(WEFT_ISA_NEON)
  return bit_cast<Bytes>(
      vqmovun_high_s16(vqmovun_s16(bit_cast<int16x8_t>(a)), bit_cast<int16x8_t>(b)));
#elif defined(WEFT_ISA_AVX512)
  return bit_cast<Bytes>(_mm512_packus_epi16(bit_cast<__m512i>(a), bit_cast<__m512i>(b)));
#elif defined(WEFT_ISA_AVX2)
  return bit_cast<Bytes>(_mm256_packus_epi16(bit_cast<__m256i>(a), bit_cast<__m256i>(b)));
#else
  return alternate_lanes<0>(bit_cast<Bytes>(a > 0 ? a : 0), bit_cast<Bytes>(b > 0 ? b : 0));
#endif
}

// Bytes that were narrowed from four registers, in the order of those.
WEFT_INLINE Register<std::uint8_t> in_order(Register<std::uint8_t> narrowed) {
  using Bytes = Register<std::uint8_t>;
  [[maybe_unused]] const auto words = bit_cast<Ints>(narrowed);
#if defined(WEFT_ISA_AVX512)
  return bit_cast<Bytes>(
      __builtin_shufflevector(words, words, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
#elif defined(WEFT_ISA_AVX2)
  return bit_cast<Bytes>(__builtin_shufflevector(words, words, 0, 4, 1, 5, 2, 6, 3, 7));
#else
  return Bytes{narrowed};
#endif
}

// By how much each lane, rounded with ties to even, is above `low`, or else zero.
WEFT_INLINE Register<std::uint8_t> rounded_bytes_above(const Floats (&x)[4], std::int16_t low) {
  return in_order(saturated_bytes(saturated_difference(rounded_shorts(x[0], x[1]), low),
                                  saturated_difference(rounded_shorts(x[2], x[3]), low)));
}

// Four registers of masks, with a byte for each lane.
WEFT_INLINE Register<std::uint8_t> mask_bytes(const Ints (&masks)[4]) {
#if defined(WEFT_ISA_AVX2)
  const auto halved = [&](int i) {
    return _mm256_packs_epi32(bit_cast<__m256i>(masks[i]), bit_cast<__m256i>(masks[i + 1]));
  };
  return in_order(bit_cast<Register<std::uint8_t>>(_mm256_packs_epi16(halved(0), halved(2))));
#else
  return from_lanes<Register<std::uint8_t>>(
      [&](int lane) { return masks[lane / kFloatLanes][lane % kFloatLanes]; });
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

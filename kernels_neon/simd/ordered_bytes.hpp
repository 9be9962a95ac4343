#pragma once

#include "kernels_neon/simd/narrowing.hpp"

namespace weft::cpu::WEFT_ISA {

// Bytes `in_order`, to be stored in parts.
class OrderedBytes {
 public:
#if defined(WEFT_ISA_AVX2)
  // The halves are ordered apart, which spares a slow shuffle across them.
  WEFT_INLINE explicit OrderedBytes(Register<std::uint8_t> narrowed) {
    const auto words = bit_cast<__m256i>(narrowed);
    const __m128i lower = _mm256_castsi256_si128(words);
    const __m128i upper = _mm256_extracti128_si256(words, 1);
    halves_[0] = _mm_unpacklo_epi32(lower, upper);
    halves_[1] = _mm_unpackhi_epi32(lower, upper);
  }

  template <class Part, int Index>
  WEFT_INLINE Part part() const {
    if constexpr (sizeof(Part) == sizeof(__m256i)) {
      return bit_cast<Part>(_mm256_set_m128i(halves_[1], halves_[0]));
    } else if constexpr (sizeof(Part) == sizeof(__m128i)) {
      return bit_cast<Part>(halves_[Index]);
    } else {
      return bit_cast<Part>(bit_cast<__m128d>(halves_[Index / 2])[Index % 2]);
    }
  }

 private:
  __m128i halves_[2];
#else
  WEFT_INLINE explicit OrderedBytes(Register<std::uint8_t> narrowed) : bytes_(in_order(narrowed)) {}

  template <class Part, int Index>
  WEFT_INLINE Part part() const {
    return part_of<Part, Index>(bytes_);
  }

 private:
  Register<std::uint8_t> bytes_;
#endif
};

}  // namespace weft::cpu::WEFT_ISA

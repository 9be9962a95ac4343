// From the result of a comparison to an integer, for branching and for visiting the true lanes.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Bit i is set if lane i is true.
WEFT_INLINE std::uint32_t lane_bits(Ints mask) {
#if defined(WEFT_ISA_NEON)
  return vaddvq_s32(mask & Ints{1, 2, 4, 8});
#elif defined(WEFT_ISA_AVX512)
  return _mm512_movepi32_mask(bit_cast<__m512i>(mask));
#elif defined(WEFT_ISA_AVX2)
  return _mm256_movemask_ps(bit_cast<__m256>(mask));
#elif defined(__x86_64__)
  return __builtin_ia32_movmskps(bit_cast<Floats>(mask));
#else
  return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
#endif
}

template <class Mask>
  requires(sizeof(LaneOf<Mask>) == 8)
WEFT_INLINE std::uint32_t lane_bits(Mask mask) {
  Ints narrow{};
  const auto halves = convert<std::int32_t>(mask);
  __builtin_memcpy(&narrow, &halves, sizeof halves);
  return lane_bits(narrow);
}

}  // namespace weft::cpu::WEFT_ISA

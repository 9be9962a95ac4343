// A few floats from memory, over and over across a register.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

WEFT_INLINE Floats repeat_two(const float* from) {
  return bit_cast<Floats>(splat<Register<std::int64_t>>(load<std::int64_t>(from)));
}

// Written as a shuffle, GCC 12 takes this through the stack and stalls.
WEFT_INLINE Floats repeat_four(const float* from) {
#if defined(WEFT_ISA_AVX512)
  return _mm512_maskz_broadcast_f32x4(kAllLanes, _mm_loadu_ps(from));
#elif defined(WEFT_ISA_AVX2)
  return _mm256_loadu2_m128(from, from);
#else
  return load<Floats>(from);
#endif
}

}  // namespace weft::cpu::WEFT_ISA

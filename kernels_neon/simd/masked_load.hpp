#pragma once

#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {

// Whether `load_some` of fewer than all lanes takes a single instruction.
template <class T>
inline constexpr bool kLoadsMasked = kHasMasks || (kIsa == Isa::AVX2 && std::is_same_v<T, float>);

// `load_floats`. On AVX2 that assembles a part of a vector on the stack, and stalls reading it.
template <class T>
WEFT_INLINE Floats load_some(const T* from, std::int64_t count) {
#if defined(WEFT_ISA_AVX2)
  if constexpr (std::is_same_v<T, float>) {
    if (__builtin_constant_p(count) && count == kFloatLanes) return load_floats(from);
    const Ints present = Ints{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(count);
    return _mm256_maskload_ps(from, bit_cast<__m256i>(present));
  }
#endif
  return load_floats(from, count);
}

}  // namespace weft::cpu::WEFT_ISA

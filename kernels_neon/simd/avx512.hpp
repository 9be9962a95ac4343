#pragma once

#include <immintrin.h>

#include "kernels_neon/simd/vector.hpp"

namespace weft::cpu::avx512 {

inline constexpr Isa kIsa = Isa::AVX512;
inline constexpr int kVectorBytes = 64;
inline constexpr int kVectorRegisters = 32;
inline constexpr bool kHasMasks = true;

using Floats = Vector<float, 16>;
using Ints = Vector<std::int32_t, 16>;
using HalfBits = Vector<std::uint16_t, 16>;

// The zero-masking forms, because GCC 12 warns of its own headers' unmasked ones.
inline constexpr __mmask16 kAllLanes = 0xffff;

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
WEFT_INLINE Floats at_least(Floats x, Floats low) { return _mm512_maskz_max_ps(kAllLanes, low, x); }
WEFT_INLINE Floats at_most(Floats x, Floats top) { return _mm512_maskz_min_ps(kAllLanes, top, x); }
WEFT_INLINE Floats sqrt(Floats x) { return _mm512_maskz_sqrt_ps(kAllLanes, x); }
WEFT_INLINE Floats round(Floats x) { return _mm512_maskz_roundscale_ps(kAllLanes, x, 8); }
WEFT_INLINE Floats floor(Floats x) { return _mm512_maskz_roundscale_ps(kAllLanes, x, 9); }

WEFT_INLINE Floats from_half(HalfBits bits) {
  return _mm512_maskz_cvtph_ps(kAllLanes, bit_cast<__m256i>(bits));
}
WEFT_INLINE HalfBits to_half(Floats x) {
  return bit_cast<HalfBits>(_mm512_maskz_cvtps_ph(kAllLanes, x, 8));
}

// The first `bytes` of a vector of 16, 32 or 64 bytes.
template <class V>
WEFT_INLINE V load_masked(const void* from, std::size_t bytes) {
  const __mmask64 mask = _bzhi_u64(~0ULL, bytes);
  if constexpr (sizeof(V) == 64) return bit_cast<V>(_mm512_maskz_loadu_epi8(mask, from));
  if constexpr (sizeof(V) == 32) return bit_cast<V>(_mm256_maskz_loadu_epi8(mask, from));
  if constexpr (sizeof(V) == 16) return bit_cast<V>(_mm_maskz_loadu_epi8(mask, from));
}

template <class V>
WEFT_INLINE void store_masked(void* to, V v, std::size_t bytes) {
  const __mmask64 mask = _bzhi_u64(~0ULL, bytes);
  if constexpr (sizeof(V) == 64) _mm512_mask_storeu_epi8(to, mask, bit_cast<__m512i>(v));
  if constexpr (sizeof(V) == 32) _mm256_mask_storeu_epi8(to, mask, bit_cast<__m256i>(v));
  if constexpr (sizeof(V) == 16) _mm_mask_storeu_epi8(to, mask, bit_cast<__m128i>(v));
}

}  // namespace weft::cpu::avx512

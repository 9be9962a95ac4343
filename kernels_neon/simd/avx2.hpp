#pragma once

#include <immintrin.h>

#include "kernels_neon/simd/vector.hpp"

namespace weft::cpu::avx2 {

inline constexpr Isa kIsa = Isa::AVX2;
inline constexpr int kVectorBytes = 32;
inline constexpr int kVectorRegisters = 16;
inline constexpr bool kHasMasks = false;

using Floats = Vector<float, 8>;
using Ints = Vector<std::int32_t, 8>;
using HalfBits = Vector<std::uint16_t, 8>;

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
WEFT_INLINE Floats at_least(Floats x, Floats low) { return _mm256_max_ps(low, x); }
WEFT_INLINE Floats at_most(Floats x, Floats top) { return _mm256_min_ps(top, x); }
WEFT_INLINE Floats sqrt(Floats x) { return _mm256_sqrt_ps(x); }
WEFT_INLINE Floats round(Floats x) { return _mm256_round_ps(x, 8); }
WEFT_INLINE Floats floor(Floats x) { return _mm256_floor_ps(x); }

WEFT_INLINE Floats from_half(HalfBits bits) { return _mm256_cvtph_ps(bit_cast<__m128i>(bits)); }
WEFT_INLINE HalfBits to_half(Floats x) { return bit_cast<HalfBits>(_mm256_cvtps_ph(x, 8)); }

}  // namespace weft::cpu::avx2

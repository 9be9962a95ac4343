#pragma once

#include <arm_neon.h>

#include "kernels_neon/simd/vector.hpp"

#if !defined(__aarch64__)
#include "kernels_neon/simd/armv7.hpp"
#endif

namespace weft::cpu::neon {

inline constexpr Isa kIsa = Isa::NEON;
inline constexpr int kVectorBytes = 16;
inline constexpr int kVectorRegisters = sizeof(void*) == 8 ? 32 : 16;
inline constexpr bool kHasMasks = false;

using Floats = Vector<float, 4>;
using Ints = Vector<std::int32_t, 4>;
using HalfBits = Vector<std::uint16_t, 4>;

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
WEFT_INLINE Floats at_least(Floats x, Floats low) { return vmaxq_f32(x, low); }
WEFT_INLINE Floats at_most(Floats x, Floats top) { return vminq_f32(x, top); }
WEFT_INLINE Floats sqrt(Floats x) { return vsqrtq_f32(x); }
WEFT_INLINE Floats round(Floats x) { return vrndnq_f32(x); }
WEFT_INLINE Floats floor(Floats x) { return vrndmq_f32(x); }

WEFT_INLINE Floats from_half(HalfBits bits) { return vcvt_f32_f16(vreinterpret_f16_u16(bits)); }
WEFT_INLINE HalfBits to_half(Floats x) { return vreinterpret_u16_f16(vcvt_f16_f32(x)); }

}  // namespace weft::cpu::neon

// Products of 16-bit floats, in a build with the BF16 or the FP16 extension.
#pragma once

#include "kernels_neon/simd/row_words.hpp"

namespace weft::cpu::WEFT_ISA {

#if defined(WEFT_EXTENSION_BF16)

// Rounds to nearest, ties to even.
WEFT_INLINE HalfBits to_dot_operands(Floats x) {
  HalfBits bits;
#if defined(__aarch64__)
  asm("bfcvtn %0.4h, %1.4s" : "=w"(bits) : "w"(x));
#else
  asm("vcvtneps2bf16 %1, %0" : "=v"(bits) : "v"(x));
#endif
  return bits;
}

// As `Scalars`, for words of two bfloat16. Denormals count as zero.
template <int Count>
struct BFloat16Words : RowWords<Count> {
  template <int Index>
  WEFT_INLINE Floats fma_by(Floats factor, Floats sum) const {
#if defined(__aarch64__)
    asm("bfdot %0.4s, %1.8h, %2.2h[%3]" : "+w"(sum) : "w"(factor), "w"(this->lanes), "i"(Index));
#else
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(factor), "v"(this->spread(Index)));
#endif
    return sum;
  }
};

#else

using Halves = Register<std::uint16_t>;

WEFT_INLINE HalfBits to_dot_operands(Floats x) { return to_half(x); }

WEFT_INLINE Halves load_lower_halves(const void* from) {
  return vcombine_u16(load<HalfBits>(from), HalfBits{});
}

// factor x lane `Index` of `scalars` + sum, in float16.
template <int Index>
WEFT_INLINE Halves half_fma_by(Halves factor, Halves scalars, Halves sum) {
  asm("fmla %0.8h, %1.8h, %2.h[%3]" : "+w"(sum) : "w"(factor), "x"(scalars), "i"(Index));
  return sum;
}

// The lower or the upper lanes.
WEFT_INLINE Floats widen_half(Halves x, int upper) {
  if (upper != 0) return vcvt_high_f32_f16(vreinterpretq_f16_u16(x));
  return from_half(vget_low_u16(x));
}

#endif

}  // namespace weft::cpu::WEFT_ISA

// Operations that single out lanes.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// `Count` floats that lie side by side. AArch64 loads four at once and multiplies by lane; the
// others broadcast each from memory. Where registers are short the instruction is spelled out:
// given intrinsics, GCC 12 reorders a tile's chains and then has to copy or spill registers.
template <int Count>
class Scalars {
 public:
  WEFT_INLINE void read(const float* from) { from_ = from; }

  // factor x scalar `Index` + sum.
  template <int Index>
  WEFT_INLINE Floats fma_by(Floats factor, Floats sum) const {
#if defined(WEFT_ISA_AVX2)
    asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(factor), "v"(floats(from_[Index])));
    return sum;
#elif defined(__arm__)
    // Only the form that rounds twice takes a lane, and no register is left to spread one in.
    asm("vmla.f32 %q0, %q1, %y2" : "+w"(sum) : "w"(factor), "t"(from_[Index]));
    return sum;
#else
    return fma(factor, floats(from_[Index]), sum);
#endif
  }

 private:
  const float* from_;
};

#if defined(__aarch64__)
template <>
class Scalars<4> {
 public:
  WEFT_INLINE void read(const float* from) { lanes_ = load<Floats>(from); }

  template <int Index>
  WEFT_INLINE Floats fma_by(Floats factor, Floats sum) const {
    asm("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sum) : "w"(factor), "w"(lanes_), "i"(Index));
    return sum;
  }

 private:
  Floats lanes_;
};
#endif

}  // namespace weft::cpu::WEFT_ISA

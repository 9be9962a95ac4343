#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Adds a b to `sum` in its own register. Given the intrinsic, GCC 12 overwrites a factor that is
// not needed again, and then has to copy the result.
WEFT_INLINE void add_product(Floats& sum, Floats a, Floats b) {
#if defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#else
  sum = fma(a, b, sum);
#endif
}

}  // namespace weft::cpu::WEFT_ISA

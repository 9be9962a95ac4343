#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Makes the compiler forget what it knows of `value`, and keep what computes it.
template <class T>
WEFT_INLINE T opaque(T value) {
  asm volatile("" : "+m"(value));
  return value;
}

}  // namespace weft::cpu::WEFT_ISA

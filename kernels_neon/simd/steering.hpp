// Ways to keep the compiler from second-guessing a kernel.
#pragma once

#include "kernels_neon/simd/simd.hpp"

// For a lambda that is handed on, which GCC may otherwise call with its vectors in memory.
#define WEFT_INLINE_LAMBDA __attribute__((always_inline))

namespace weft::cpu::WEFT_ISA {

// The same address or number, to be used as it is. The compiler would otherwise regroup the sums
// that it came from, or take it apart, and spend instructions or registers on that.
template <class T>
WEFT_INLINE T pinned(T value) {
  asm("" : "+r"(value));
  return value;
}

// The same address, as a value that the compiler cannot tell to be equal to any other.
template <class T>
WEFT_INLINE T* unrelated(T* address) {
  asm volatile("" : "+r"(address));
  return address;
}

}  // namespace weft::cpu::WEFT_ISA

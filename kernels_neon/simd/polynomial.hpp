#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// The coefficients come lowest power first.
template <class... Higher>
WEFT_INLINE Floats polynomial(Floats x, float lowest, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return floats(lowest);
  } else {
    return fma(polynomial(x, higher...), x, floats(lowest));
  }
}

}  // namespace weft::cpu::WEFT_ISA

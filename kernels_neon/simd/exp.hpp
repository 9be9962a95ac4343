#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// e to the x, within 2 ULP; it overflows to infinity, underflows gradually and keeps NaN.
WEFT_INLINE Floats exp(Floats x) {
  x = clamp(x, floats(-104), floats(89));

  // x = n ln 2 + r. Adding 1.5 x 2^23 rounds n and leaves it in the low bits.
  const Floats shifter = floats(0x1.8p23F);
  const Floats shifted = fma(x, floats(0x1.715476p0F), shifter);
  const Floats n = shifted - shifter;
  const Floats r = fma(n, floats(-0x1.7f7d1cp-20F), fma(n, floats(-0x1.62e4p-1F), x));

  Floats series = floats(1.0F / 5040);
  series = fma(series, r, floats(1.0F / 720));
  series = fma(series, r, floats(1.0F / 120));
  series = fma(series, r, floats(1.0F / 24));
  series = fma(series, r, floats(1.0F / 6));
  series = fma(series, r, floats(1.0F / 2));
  series = fma(series, r, floats(1));
  series = fma(series, r, floats(1));

  // 2^n in two factors, each of which is a normal number.
  using Bits = Vector<std::uint32_t, kFloatLanes>;
  const Ints exponent = bit_cast<Ints>(bit_cast<Bits>(shifted) - bit_cast<Bits>(shifter));
  const Ints half = exponent >> 1;
  const auto power = [](Ints of) { return bit_cast<Floats>(bit_cast<Bits>(of + 127) << 23); };
  return series * power(half) * power(exponent - half);
}

}  // namespace weft::cpu::WEFT_ISA

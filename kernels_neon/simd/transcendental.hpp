// The error function and logarithms. All keep NaN. The polynomials are minimax fits.
#pragma once

#include "kernels_neon/simd/exp.hpp"

namespace weft::cpu::WEFT_ISA {

// Within 7 ULP, and exactly -1 or 1 where the true value rounds to that.
WEFT_INLINE Floats erf(Floats x) {
  const Floats square = x * x;
  const Floats above = polynomial(square, 1.12837911F, 0.193545416F, 0.0531018004F, 0.00388336158F,
                                  0.00028456666F, 1.98678413e-06F);
  const Floats below = polynomial(square, 1, 0.504857719F, 0.115350157F, 0.0152072851F,
                                  0.0011855762F, 3.74202355e-05F);
  return clamp(square > 15.3F ? x : x * above / below, floats(-1), floats(1));
}

// Within 8 ULP of the result or of 1, whichever is larger. The normal distribution's tail beyond
// |x| is the 32nd power of a function so gentle that few terms fit it, and no division is needed.
WEFT_INLINE Floats gelu(Floats x) {
  const Floats size = abs(x);
  Floats root = at_least(polynomial(size, 0.978572071F, -0.0244006794F, -0.00942140631F,
                                    -0.00089365989F, 0.000248212338F, -1.28356878e-05F),
                         floats(0.25F));  // Beyond the fit it only falls.
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) root *= root;
  return fma(fma(-root, root, floats(0.5F)), size, x * 0.5F);
}

struct SplitFloats {
  Ints exponent;
  Floats mantissa;  // Between the square roots of a half and of two.
};

// For a positive, normal and finite x.
WEFT_INLINE SplitFloats split_near_one(Floats x) {
  constexpr std::uint32_t kRootOfHalf = 0x3f3504f3;
  const auto shifted = bit_cast<Register<std::uint32_t>>(x) - kRootOfHalf;
  return {bit_cast<Ints>(shifted) >> 23, bit_cast<Floats>((shifted & 0x7fffff) + kRootOfHalf)};
}

// log(x) + `doublings` ln 2, for a positive, normal and finite x.
WEFT_INLINE Floats log_of_normal(Floats x, Floats doublings = Floats{}) {
  const auto [exponent, mantissa] = split_near_one(x);
  const Floats n = convert<float>(exponent) + doublings;
  const Floats f = mantissa - 1;
  const Floats curve = polynomial(f, -0.499999911F, 0.333339512F, -0.250017554F, 0.199620724F,
                                  -0.165705085F, 0.149179742F, -0.143075183F, 0.0873483643F);
  return fma(n, floats(kLn2High), fma(curve, f * f, n * kLn2Low) + f);
}

// Within 2 ULP; minus infinity at zero and NaN below it.
WEFT_INLINE Floats log(Floats x) {
  const auto subnormal = x < 0x1p-126F;
  const Floats finite =
      log_of_normal(subnormal ? x * 0x1p23F : x, subnormal ? floats(-23) : Floats{});
  const Floats not_positive = x == 0 ? floats(-__builtin_inff()) : floats(__builtin_nanf(""));
  return x > 0 ? (x < __builtin_inff() ? finite : x) : not_positive;
}

// log(1 + x) for a finite x above -1, within 2 ULP.
WEFT_INLINE Floats log1p(Floats x) {
  const Floats sum = x + 1;
  const Floats rounded_off = x - (sum - 1);
  return log_of_normal(sum) + rounded_off / sum;
}

}  // namespace weft::cpu::WEFT_ISA

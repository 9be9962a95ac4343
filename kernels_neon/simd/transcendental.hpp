// Functions beyond `exp`. All keep NaN. The polynomials are minimax fits for relative error.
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

// ln 2 in two parts; the first times a small integer is exact.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;

// exp(x) = power exp(rest), with |rest| at most ln 2 / 2.
struct ReducedExponent {
  Floats power;
  Floats rest;
};

// For x from -88, where the power is zero, to 89, where it is infinite.
WEFT_INLINE ReducedExponent reduce_exponent(Floats x) {
  // Adding this rounds x / ln 2 and leaves it, with the exponent's bias, in the low bits.
  const Floats shifter = floats(0x1.8p23F + 127);
  const Floats shifted = fma(x, floats(0x1.715476p0F), shifter);
  const Floats n = shifted - shifter;
  return {bit_cast<Floats>(bit_cast<Vector<std::uint32_t, kFloatLanes>>(shifted) << 23),
          fma(n, floats(-kLn2Low), fma(n, floats(-kLn2High), x))};
}

// e to the x, for x from -88 to 89; as accurate as `quick_exp`.
WEFT_INLINE Floats exp_in_range(Floats x) {
  const auto [power, r] = reduce_exponent(x);
  return power *
         polynomial(r, 1, 0.999999702F, 0.499991477F, 0.166676372F, 0.0418980978F, 0.00829028338F);
}

// `quick_exp` for x up to 89.
WEFT_INLINE Floats quick_exp_to_89(Floats x) { return exp_in_range(at_least(x, floats(-88))); }

// e to the x in fewer instructions than `exp`, within 3 ULP from -87 to 88. It is zero below -87.7
// and infinite above 88.4.
WEFT_INLINE Floats quick_exp(Floats x) { return quick_exp_to_89(at_most(x, floats(89))); }

// exp(x) - 1 for x from -88 to 88, within 3 ULP.
WEFT_INLINE Floats expm1_in_range(Floats x) {
  const auto [power, r] = reduce_exponent(x);
  const Floats curve =
      polynomial(r, 0.49999997F, 0.166665435F, 0.0416672006F, 0.00836653821F, 0.00138825178F);
  return fma(power, fma(curve, r * r, r), power - 1);
}

// exp(x) - 1 for any x up to 88.
WEFT_INLINE Floats expm1(Floats x) { return expm1_in_range(at_least(x, floats(-88))); }

// Within 4 ULP.
WEFT_INLINE Floats tanh(Floats x) {
  const Floats grown = expm1_in_range(clamp(x + x, floats(-20), floats(20)));
  return grown / (grown + 2);
}

// Within 7 ULP, and exactly -1 or 1 where the true value rounds to that.
WEFT_INLINE Floats erf(Floats x) {
  const Floats square = x * x;
  const Floats above = polynomial(square, 1.12837911F, 0.193545416F, 0.0531018004F, 0.00388336158F,
                                  0.00028456666F, 1.98678413e-06F);
  const Floats below = polynomial(square, 1, 0.504857719F, 0.115350157F, 0.0152072851F,
                                  0.0011855762F, 3.74202355e-05F);
  return clamp(square > 15.3F ? x : x * above / below, floats(-1), floats(1));
}

// log(x) + `doublings` ln 2, for a positive, normal and finite x.
WEFT_INLINE Floats log_of_normal(Floats x, Floats doublings = Floats{}) {
  // x = 2^n (1 + f), with 1 + f between the square roots of a half and of two.
  using Bits = Vector<std::uint32_t, kFloatLanes>;
  constexpr std::uint32_t kRootOfHalf = 0x3f3504f3;
  const Bits shifted = bit_cast<Bits>(x) - kRootOfHalf;
  const Floats n = convert<float>(bit_cast<Ints>(shifted) >> 23) + doublings;
  const Floats f = bit_cast<Floats>((shifted & 0x7fffff) + kRootOfHalf) - 1;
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

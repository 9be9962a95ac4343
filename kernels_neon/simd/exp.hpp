// The exponential, and the functions that are quotients of it. All keep NaN. The polynomials are
// minimax fits.
#pragma once

#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/polynomial.hpp"

namespace weft::cpu::WEFT_ISA {

// ln 2 in two parts; the first times a small integer is exact.
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;

// -127 ln 2 and 128 ln 2, where a `PowerOfTwo` is zero and infinite.
inline constexpr float kLeastExponent = -88.0296919F;
inline constexpr float kMostExponent = 88.7228391F;

// 2 to the n, where n is a multiple of 1 / `Steps` from -127 to 128.
template <int Steps>
class PowerOfTwo {
 public:
  // The nearest to e to the `slope` x. Adding the shifter rounds n and leaves it, with the
  // exponent's bias, in the low bits.
  WEFT_INLINE PowerOfTwo(Floats x, float slope)
      : shifted_(fma(x, floats(slope * 0x1.715476p0F), floats(kShifter))) {}

  WEFT_INLINE Floats n() const { return shifted_ - kShifter; }

  // Divided by 2 to the `halvings`, which is then what must be in range.
  WEFT_INLINE Floats value(Floats halvings = Floats{}) const {
    const auto steps = bit_cast<Bits>(shifted_ - halvings);
    const Bits bits = steps * ((1 << 23) / Steps);
    if constexpr (Steps == 1) return bit_cast<Floats>(bits);
    return bit_cast<Floats>((bits & ~kMantissa) | mantissa_of(steps));
  }

 private:
  using Bits = Register<std::uint32_t>;
  static constexpr float kShifter = 0x1.8p23F / Steps + 127;
  static constexpr std::uint32_t kMantissa = 0x7fffff;

  // That of 2 to the (steps mod 32) / 32.
  WEFT_INLINE static Bits mantissa_of(Bits steps) {
#if defined(WEFT_ISA_AVX512)
    constexpr Floats kLower = {1,           1.0218972F,  1.04427373F, 1.06714046F,
                               1.09050775F, 1.1143868F,  1.13878858F, 1.1637249F,
                               1.18920708F, 1.21524739F, 1.24185777F, 1.26905096F,
                               1.29683959F, 1.32523668F, 1.35425556F, 1.38390994F};
    constexpr Floats kUpper = {1.41421354F, 1.44518077F, 1.47682619F, 1.50916445F,
                               1.54221082F, 1.5759809F,  1.61049032F, 1.64575553F,
                               1.68179286F, 1.71861935F, 1.75625217F, 1.79470909F,
                               1.8340081F,  1.87416768F, 1.91520655F, 1.95714414F};
    const auto mantissas = [](Floats of) {
      return bit_cast<__m512i>(bit_cast<Bits>(of) & kMantissa);
    };
    steps = bit_cast<Bits>(
        _mm512_permutex2var_epi32(mantissas(kLower), bit_cast<__m512i>(steps), mantissas(kUpper)));
#endif
    return steps;
  }

  Floats shifted_;
};

// x - `sign` n ln 2.
WEFT_INLINE Floats less_doublings(Floats x, Floats n, float sign = 1) {
  return fma(n, floats(-sign * kLn2Low), fma(n, floats(-sign * kLn2High), x));
}

struct ExpFactors {
  Floats power;
  Floats rest;  // Near 1.
};

// Their product is e to the `sign` x, divided by 2 to the `halvings`. Where one instruction picks
// from 32 floats, finer powers leave a rest that takes three terms fewer.
WEFT_INLINE ExpFactors exp_factors(Floats x, float sign, Floats halvings = Floats{}) {
  constexpr int kSteps = kIsa == Isa::AVX512 ? 32 : 1;
  const PowerOfTwo<kSteps> power(x, sign);
  const Floats r = less_doublings(x, power.n(), sign);
  return {power.value(halvings),
          kSteps > 1 ? polynomial(r, 1, sign * 1.00001466F, 0.500000179F)
                     : polynomial(r, 1, sign * 0.999999702F, 0.499991477F, sign * 0.166676372F,
                                  0.0418980978F, sign * 0.00829028338F)};
}

// `quick_exp` for x up to `kMostExponent`.
WEFT_INLINE Floats exp_to_most(Floats x) {
  const auto [power, rest] = exp_factors(at_least(x, floats(kLeastExponent)), 1);
  return power * rest;
}

// e to the x, within 3 ULP from -87 to 88. It is zero below -88.1 and infinite above 88.8.
WEFT_INLINE Floats quick_exp(Floats x) { return exp_to_most(at_most(x, floats(kMostExponent))); }

// e to the x, within 3 ULP; it overflows to infinity and underflows gradually.
WEFT_INLINE Floats exp(Floats x) {
  if (lane_bits(abs(x) > 87) == 0) [[likely]] {
    const auto [power, rest] = exp_factors(x, 1);
    return power * rest;
  }
  const auto [power, rest] =
      exp_factors(clamp(x, floats(-104), floats(89)), 1, x > 0 ? floats(32) : floats(-32));
  return power * rest * (x > 0 ? floats(0x1p32F) : floats(0x1p-32F));
}

// exp(x) - 1 for x up to 88, within 3 ULP.
WEFT_INLINE Floats expm1(Floats x) {
  x = at_least(x, floats(kLeastExponent));
  const PowerOfTwo<1> power(x, 1);
  const Floats r = less_doublings(x, power.n());
  const Floats curve =
      polynomial(r, 0.49999997F, 0.166665435F, 0.0416672006F, 0.00836653821F, 0.00138825178F);
  return fma(power.value(), fma(curve, r * r, r), power.value() - 1);
}

// factor / (1 + exp(-x)), within 5 ULP from -64 up and 6 from -87.
WEFT_INLINE Floats times_sigmoid(Floats factor, Floats x) {
  x = clamp(x, floats(-kMostExponent), floats(-kLeastExponent));
  if constexpr (kIsa == Isa::AVX2) {
    // exp(-r) is (e - r) / (e + r) for a nearly quadratic e, which gives the adders more to do.
    const PowerOfTwo<1> power(x, -1);
    const Floats r = fma(power.n(), floats(kLn2High + kLn2Low), x);
    const Floats e = polynomial(r * r, 2, 0.166666254F, -0.00276673F);
    return factor * ((e + r) / fma(power.value(), e - r, e + r));
  }
  const auto [power, rest] = exp_factors(x, -1);
  return factor / fma(power, rest, floats(1));
}

// Within 4 ULP. With |x| = r + n ln 2 / 2 and p = r / (1 - exp(-2 r)), which is nearly even,
// exp(2 |x|) is 2^n p / (p - r); so one division serves both that and the tangent.
WEFT_INLINE Floats tanh(Floats x) {
  const Floats size = at_most(abs(x), floats(10));
  const PowerOfTwo<1> power(size, 2);
  const Floats r = fma(power.n(), floats(-0.34657359F), size);
  const Floats even = polynomial(r * r, 0.166666254F, -0.0110669099F);
  const Floats p = fma(even, r * r, fma(r, floats(0.5F), floats(0.5F)));
  // The first form is 3% faster on Zen 3, but too inexact where `fma` rounds twice.
  const Floats sum =
      kIsa == Isa::AVX2 ? fma(power.value() + 1, p, -r) : fma(power.value(), p, p - r);
  const Floats tangent = fma(power.value() - 1, p, r) / sum;
  return bit_cast<Floats>(bit_cast<Ints>(tangent) | (bit_cast<Ints>(x) & INT32_MIN));
}

}  // namespace weft::cpu::WEFT_ISA

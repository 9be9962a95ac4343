// Powers and remainders, with the special cases of C.
#pragma once

#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/transcendental.hpp"

namespace weft::cpu::WEFT_ISA {

// Within 1 ULP. The exponent of the result would magnify float32's errors, so the series run in
// double precision. Bases that are not positive, and extreme results, go to the C library.
[[gnu::noinline]] inline Floats pow(Floats x, Floats y) {
  using Doubles = Vector<double, kFloatLanes>;
  constexpr double kLn2 = 0x1.62e42fefa39efp-1;

  // x = 2^n m, and log m = 2 atanh s.
  const auto [n, mantissa] = split_near_one(x);
  const Doubles m = convert<double>(mantissa);
  const Doubles s = (m - 1) / (m + 1);
  Doubles series = {};
#pragma GCC unroll 7
  for (int power = 13; power > 0; power -= 2) series = series * (s * s) + 2 / kLn2 / power;
  const Doubles doublings = convert<double>(y) * (convert<double>(n) + series * s);

  const Floats whole = round(convert<float>(doublings));
  const Doubles rest = (doublings - convert<double>(whole)) * kLn2;
  Doubles grown = {};
#pragma GCC unroll 10
  for (int power = 10; power > 0; --power) grown = grown * (rest * (1.0 / power)) + 1;

  const Ints ordinary = (x >= 0x1p-126F) & (x < __builtin_inff()) & (abs(whole) < 126);
  const Ints exponent = convert<std::int32_t>(ordinary ? whole : Floats{}) + 127;
  Floats result = convert<float>(grown) * bit_cast<Floats>(exponent << 23);
  for (std::uint32_t left = lane_bits(~ordinary); left != 0; left &= left - 1) {
    const int lane = __builtin_ctz(left);
    result[lane] = __builtin_powf(x[lane], y[lane]);
  }
  return result;
}

// Exact, which takes a long division for each lane.
[[gnu::noinline]] inline Floats fmod(Floats x, Floats y) {
  for (int lane = 0; lane < kFloatLanes; ++lane) x[lane] = __builtin_fmodf(x[lane], y[lane]);
  return x;
}

}  // namespace weft::cpu::WEFT_ISA

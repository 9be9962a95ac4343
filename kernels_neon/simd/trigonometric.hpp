// Circular functions and their inverses. All keep NaN.
#pragma once

#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/polynomial.hpp"

namespace weft::cpu::WEFT_ISA {

// sin(x + `quarter_turns` pi / 2), for |x| up to 2^15.
WEFT_INLINE Floats turned_sine(Floats x, int quarter_turns) {
  // pi / 2 in two parts; the first times a small integer is exact.
  const Floats n = round(x * 0x1.45f306p-1F);
  const auto turns = convert<double>(n);
  const Floats r =
      convert<float>(convert<double>(x) - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a626331p-34);
  const Floats square = r * r;
  const Floats sine =
      fma(polynomial(square, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880), square * r, r);
  const Floats cosine =
      polynomial(square, 1, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);
  const Ints quadrant = convert<std::int32_t>(n) + quarter_turns;
  const Floats magnitude = (quadrant & 1) == 0 ? sine : cosine;
  return (quadrant & 2) == 0 ? magnitude : -magnitude;
}

// The sine, or with one quarter turn the cosine, within 2 ULP. Huge angles go to the C library.
[[gnu::noinline]] inline Floats sine(Floats x, int quarter_turns) {
  const Ints ordinary = abs(x) <= 0x1p15F;
  Floats result = turned_sine(ordinary ? x : Floats{}, quarter_turns);
  for (std::uint32_t left = lane_bits(~ordinary); left != 0; left &= left - 1) {
    const int lane = __builtin_ctz(left);
    result[lane] = quarter_turns == 0 ? __builtin_sinf(x[lane]) : __builtin_cosf(x[lane]);
  }
  return result;
}

// Within 3 ULP.
[[gnu::noinline]] inline Floats atan(Floats x) {
  // Turning back by an eighth or a quarter leaves a tangent of at most tan(pi / 8).
  const Floats size = abs(x);
  const Ints steep = size > 2.41421356F;
  const Ints middle = size > 0.41421356F;
  const Floats turned = steep ? floats(1.57079633F) : middle ? floats(0.78539816F) : Floats{};
  const Floats rise = steep ? floats(-1) : middle ? size - 1 : size;
  const Floats t = rise / (steep ? size : middle ? size + 1 : floats(1));
  const Floats curve = polynomial(t * t, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9, -1.0F / 11,
                                  1.0F / 13, -1.0F / 15, 1.0F / 17);
  const Floats angle = turned + fma(curve, t * t * t, t);
  return x < 0 ? -angle : angle;
}

// The inverse sine of x up to a half in size. Beyond, half of the angle that is left to a pole.
WEFT_INLINE Floats small_arc(Floats x) {
  const Ints steep = abs(x) > 0.5F;
  const Floats square = at_most(fma(abs(x), floats(-0.5F), floats(0.5F)), x * x);
  const Floats t = steep ? sqrt(square) : x;
  const Floats curve =  // A minimax fit.
      polynomial(square, 0.166667521F, 0.0749529749F, 0.0454703867F, 0.0241794474F, 0.0421664305F);
  return fma(curve, square * t, t);
}

// This and `acos` are within 4 ULP.
WEFT_INLINE Floats asin(Floats x) {
  const Floats arc = small_arc(x);
  const Floats angle = fma(arc, floats(-2), floats(1.57079633F));
  return abs(x) > 0.5F ? (x < 0 ? -angle : angle) : arc;
}

WEFT_INLINE Floats acos(Floats x) {
  const Floats arc = small_arc(x);
  return abs(x) > 0.5F ? (x < 0 ? 3.14159265F - (arc + arc) : arc + arc) : 1.57079633F - arc;
}

}  // namespace weft::cpu::WEFT_ISA

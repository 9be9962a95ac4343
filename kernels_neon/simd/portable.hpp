#pragma once

#include "compute/half.hpp"
#include "kernels_neon/simd/vector.hpp"

namespace weft::cpu::portable {

inline constexpr Isa kIsa = Isa::PORTABLE;
inline constexpr int kVectorBytes = 16;
inline constexpr int kVectorRegisters = 16;
inline constexpr bool kHasMasks = false;

using Floats = Vector<float, 4>;
using Ints = Vector<std::int32_t, 4>;
using HalfBits = Vector<std::uint16_t, 4>;

template <class To, class From, class Function>
WEFT_INLINE To each_lane(From from, Function function) {
  return To{function(from[0]), function(from[1]), function(from[2]), function(from[3])};
}

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
WEFT_INLINE Floats at_least(Floats x, Floats low) { return low > x ? low : x; }
WEFT_INLINE Floats at_most(Floats x, Floats top) { return top < x ? top : x; }

WEFT_INLINE Floats sqrt(Floats x) {
  return each_lane<Floats>(x, [](float lane) { return __builtin_sqrtf(lane); });
}
WEFT_INLINE Floats round(Floats x) {
  return each_lane<Floats>(x, [](float lane) { return __builtin_rintf(lane); });
}
WEFT_INLINE Floats floor(Floats x) {
  return each_lane<Floats>(x, [](float lane) { return __builtin_floorf(lane); });
}

WEFT_INLINE Floats from_half(HalfBits bits) {
  return each_lane<Floats>(bits, [](std::uint16_t lane) { return to_float(Half{lane}); });
}
WEFT_INLINE HalfBits to_half(Floats x) {
  return each_lane<HalfBits>(x, [](float lane) { return weft::to_half(lane).bits; });
}

}  // namespace weft::cpu::portable

// Steps for loops that do little with each vector they load, where every instruction counts.
#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

// `v`, in a register. Otherwise GCC loads it again for each instruction that uses it, and a load
// across two cache lines takes longer than the arithmetic.
template <class V>
WEFT_INLINE V held(V v) {
#if defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  if constexpr (sizeof(V) == kVectorBytes) asm("" : "+v"(v));
#endif
  return v;
}

// The lesser or greater of each pair of lanes; `if_nan` where `b` is NaN, and else `a` if that is.
template <bool Least>
WEFT_INLINE Floats extreme_or(Floats a, Floats b, Floats if_nan) {
#if defined(WEFT_ISA_AVX512)
  const __mmask16 numbers = _mm512_cmp_ps_mask(b, b, _CMP_ORD_Q);
  return Least ? _mm512_mask_min_ps(if_nan, numbers, b, a)
               : _mm512_mask_max_ps(if_nan, numbers, b, a);
#else
  const Floats number = Least ? at_most(a, b) : at_least(a, b);
  return b == b ? number : if_nan;  // NOLINT(misc-redundant-expression): false for NaN.
#endif
}

// The same with all ones for `if_nan`, which needs no blend.
template <bool Least>
WEFT_INLINE Floats extreme_or_ones(Floats a, Floats b) {
#if defined(WEFT_ISA_AVX2)
  return _mm256_or_ps(Least ? at_most(a, b) : at_least(a, b), _mm256_cmp_ps(b, b, _CMP_UNORD_Q));
#else
  return extreme_or<Least>(a, b, bit_cast<Floats>(~Ints{}));
#endif
}

WEFT_INLINE Ints either_is_nan(Floats a, Floats b) {
#if defined(WEFT_ISA_AVX2)
  return bit_cast<Ints>(_mm256_cmp_ps(a, b, _CMP_UNORD_Q));
#else
  return (a != a) | (b != b);  // NOLINT(misc-redundant-expression): true for NaN.
#endif
}

// Each lane of `T` covers several unsigned lanes of `v`; this is number `Piece` of them.
template <class T, int Piece, class V>
WEFT_INLINE Register<T> interleaved_piece(V v) {
  constexpr int kBits = 8 * sizeof(LaneOf<V>);
  return (bit_cast<Register<T>>(v) >> (Piece * kBits)) & (T(~T{0}) >> (8 * sizeof(T) - kBits));
}

// `sums`, plus the two bytes that each of its lanes covers.
WEFT_INLINE Register<std::uint16_t> add_pairs(Register<std::uint16_t> sums,
                                              Register<std::uint8_t> bytes) {
  using Sums [[maybe_unused]] = Register<std::uint16_t>;
#if defined(WEFT_ISA_NEON)
  return vpadalq_u8(sums, bytes);
#elif defined(WEFT_ISA_AVX512)
  return sums + bit_cast<Sums>(_mm512_maddubs_epi16(bit_cast<__m512i>(bytes), _mm512_set1_epi8(1)));
#elif defined(WEFT_ISA_AVX2)
  return sums + bit_cast<Sums>(_mm256_maddubs_epi16(bit_cast<__m256i>(bytes), _mm256_set1_epi8(1)));
#else
  return sums + interleaved_piece<std::uint16_t, 0>(bytes) +
         interleaved_piece<std::uint16_t, 1>(bytes);
#endif
}

// The sum of the two numbers that each lane covers.
WEFT_INLINE Register<std::uint32_t> pair_sums(Register<std::uint16_t> numbers) {
#if defined(WEFT_ISA_NEON)
  return vpaddlq_u16(numbers);
#else
  const auto pairs = bit_cast<Register<std::uint32_t>>(numbers);
  return (pairs & 0xffff) + (pairs >> 16);
#endif
}

// `sums`, plus the squares of the two numbers that each of its lanes covers. They are from -255 to
// 255, in two's complement.
WEFT_INLINE Register<std::uint32_t> add_squared_pairs(Register<std::uint32_t> sums,
                                                      Register<std::uint16_t> numbers) {
  using Sums [[maybe_unused]] = Register<std::uint32_t>;
#if defined(WEFT_ISA_NEON)
  return vpadalq_u16(sums, numbers * numbers);
#elif defined(WEFT_ISA_AVX512)
  const auto bits = bit_cast<__m512i>(numbers);
  return sums + bit_cast<Sums>(_mm512_madd_epi16(bits, bits));
#elif defined(WEFT_ISA_AVX2)
  const auto bits = bit_cast<__m256i>(numbers);
  return sums + bit_cast<Sums>(_mm256_madd_epi16(bits, bits));
#else
  const auto squares = numbers * numbers;
  return sums + interleaved_piece<std::uint32_t, 0>(squares) +
         interleaved_piece<std::uint32_t, 1>(squares);
#endif
}

}  // namespace weft::cpu::WEFT_ISA

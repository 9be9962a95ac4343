// The integer counterparts of `Scalars`: each lane of a sum gains the products of the elements in
// one word of a row and in one word of the factor. Sums wrap.
//
// The elements are int16, or bytes in a build with an extension. Instructions are spelled out for
// the reason that by_lane.hpp gives.
#pragma once

#include "kernels_neon/simd/narrowing.hpp"
#include "kernels_neon/simd/row_words.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA {

#if defined(__aarch64__)

template <int Count>
struct IntegerWords : RowWords<Count> {
  template <int Index>
  WEFT_INLINE Ints fma_by(Ints factor, Ints sum) const {
#if defined(WEFT_EXTENSION_DOTPROD)
    asm("sdot %0.4s, %1.16b, %2.4b[%3]" : "+w"(sum) : "w"(factor), "w"(this->lanes), "i"(Index));
#else
    // The factor has the first element of each lane in its lower half.
    asm("smlal %0.4s, %1.4h, %2.h[%3]" : "+w"(sum) : "w"(factor), "x"(this->lanes), "i"(2 * Index));
    asm("smlal2 %0.4s, %1.8h, %2.h[%3]"
        : "+w"(sum)
        : "w"(factor), "x"(this->lanes), "i"(2 * Index + 1));
#endif
    return sum;
  }
};

#if defined(WEFT_EXTENSION_DOTPROD)
// Word by word.
WEFT_INLINE Ints add_products(Ints row, Ints factor, Ints sum) {
  asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(row), "w"(factor));
  return sum;
}
#endif

// Each factor has two rows of eight int8; `sum` is the two by two matrix of their products.
WEFT_INLINE Ints add_matrix_product(Ints left, Ints right, Ints sum) {
  asm("smmla %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(left), "w"(right));
  return sum;
}

#elif defined(WEFT_ISA_NEON)

template <int Count>
struct IntegerWords : RowWords<Count> {
  // The factor is laid out as for AArch64.
  template <int Index>
  WEFT_INLINE Ints fma_by(Ints factor, Ints sum) const {
    using Bytes = const char[4];
    int16x4_t word;
    asm("vld1.32 {%P0[]}, %1" : "=x"(word) : "Q"(*reinterpret_cast<Bytes*>(this->first + Index)));
    asm("vmlal.s16 %q0, %e1, %P2[0]\n\tvmlal.s16 %q0, %f1, %P2[1]"
        : "+&w"(sum)
        : "w"(factor), "x"(word));
    return sum;
  }
};

#else

// To the compiler.
WEFT_INLINE bool is_known_zero(Ints sum) {
  const bool is_zero = [&]<std::size_t... Lane>(std::index_sequence<Lane...>) WEFT_INLINE_LAMBDA {
    return (sum[Lane] | ...) == 0;
  }(std::make_index_sequence<kFloatLanes>{});
  return __builtin_constant_p(is_zero) && is_zero;
}

// With VNNI the row's bytes are unsigned, and the factor's signed.
WEFT_INLINE Ints add_products(Ints row, Ints factor, Ints sum) {
#if defined(WEFT_EXTENSION_VNNI) && defined(WEFT_ISA_AVX512)
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(row), "v"(factor));
#elif defined(WEFT_EXTENSION_VNNI)
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum) : "x"(row), "x"(factor));
#elif defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  Ints pairs;
  if (is_known_zero(sum)) {
    asm("vpmaddwd %2, %1, %0" : "=v"(pairs) : "v"(row), "v"(factor));
    return pairs;
  }
  asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum), "=&v"(pairs) : "v"(row), "v"(factor));
#elif defined(__x86_64__)
  asm("pmaddwd %2, %1\n\tpaddd %1, %0" : "+&x"(sum), "+x"(row) : "x"(factor));
#else
  const auto first = [](Ints words) { return words << 16 >> 16; };
  sum = wrapping_add(sum, first(row) * first(factor) + (row >> 16) * (factor >> 16));
#endif
  return sum;
}

template <int Count>
struct IntegerWords : RowWords<Count> {
  template <int Index>
  WEFT_INLINE Ints fma_by(Ints factor, Ints sum) const {
    return add_products(this->spread(Index), factor, sum);
  }
};

#endif

#if defined(WEFT_EXTENSION_VNNI)

// For int16 after all.
template <int Count>
struct ShortWords : RowWords<Count> {
  template <int Index>
  WEFT_INLINE Ints fma_by(Ints factor, Ints sum) const {
#if defined(WEFT_ISA_AVX512)
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(this->spread(Index)), "v"(factor));
#else
    asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sum) : "x"(this->spread(Index)), "x"(factor));
#endif
    return sum;
  }
};
constexpr const char* kShortDot = "vpdpwssd";

#elif !defined(WEFT_EXTENSION)

template <int Count>
using ShortWords = IntegerWords<Count>;
constexpr const char* kShortDot = kIsa == Isa::NEON       ? "smlal"
                                  : kIsa == Isa::PORTABLE ? "int16 pairs"
                                                          : "vpmaddwd";

#endif

#if defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)

// `Times` the products of two words of unsigned bytes and two of signed ones. They pass through 16
// bits, four at a time: those of the same half of both words.
template <std::int16_t Times>
WEFT_INLINE Ints add_small_products(const Ints* unsigned_words, const Ints* signed_words,
                                    Ints sum) {
  static constexpr Register<std::int16_t> kTimes = Times - Register<std::int16_t>{};
  Ints first;
  Ints second;
  asm("vpmaddubsw %5, %3, %1\n\tvpmaddubsw %6, %4, %2\n\tvpaddw %2, %1, %1\n\t"
      "vpmaddwd %7, %1, %1\n\tvpaddd %1, %0, %0"
      : "+v"(sum), "=&v"(first), "=&v"(second)
      : "v"(unsigned_words[0]), "v"(unsigned_words[1]), "v"(signed_words[0]), "v"(signed_words[1]),
        "m"(kTimes));
  return sum;
}

// As `add_products` for int16. Where each factor is used once, loading them apart takes a Zen 3 a
// third more time.
WEFT_INLINE Ints add_products_with(Ints row, const float* factor, Ints sum) {
  using Factor = const char[kVectorBytes];
  Ints pairs;
  asm("vpmaddwd %2, %1, %0" : "=v"(pairs) : "v"(row), "m"(*reinterpret_cast<Factor*>(factor)));
  asm("vpaddd %2, %1, %0" : "=v"(sum) : "v"(pairs), "v"(sum));
  return sum;
}

// The sum of each two neighbouring products, saturated.
WEFT_INLINE Register<std::int16_t> pair_products(Register<std::uint8_t> a,
                                                 Register<std::int8_t> b) {
#if defined(WEFT_ISA_AVX512)
  const __m512i sums = _mm512_maddubs_epi16(bit_cast<__m512i>(a), bit_cast<__m512i>(b));
#else
  const __m256i sums = _mm256_maddubs_epi16(bit_cast<__m256i>(a), bit_cast<__m256i>(b));
#endif
  return bit_cast<Register<std::int16_t>>(sums);
}

// A wrapping sum that the compiler cannot regroup, which would take more registers.
WEFT_INLINE Ints added_in_turn(Ints sum, Ints more) {
  asm("vpaddd %1, %0, %0" : "+v"(sum) : "v"(more));
  return sum;
}

WEFT_INLINE Register<std::int16_t> added_in_turn(Register<std::int16_t> sum,
                                                 Register<std::int16_t> more) {
  asm("vpaddw %1, %0, %0" : "+v"(sum) : "v"(more));
  return sum;
}

// The sum of the two halves of each lane.
WEFT_INLINE Ints sums_of_halves(Register<std::int16_t> halves) {
  Ints sums;
  asm("vpmaddwd %2, %1, %0" : "=v"(sums) : "v"(halves), "v"(splat<Register<std::int16_t>>(1)));
  return sums;
}

// For unsigned bytes in the row, and signed ones so small that two products fit 16 bits.
template <int Count>
struct LightWords : RowWords<Count> {
  template <int Index>
  WEFT_INLINE Ints fma_by(Ints factor, Ints sum) const {
    const auto pairs = pair_products(bit_cast<Register<std::uint8_t>>(this->spread(Index)),
                                     bit_cast<Register<std::int8_t>>(factor));
    return added_in_turn(sum, sums_of_halves(pairs));
  }
};

#endif

}  // namespace weft::cpu::WEFT_ISA

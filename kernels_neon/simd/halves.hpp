// AVX2 shuffles cheaply only within each half of a register. So data crosses between the halves as
// it is loaded or stored.
#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// The functions below exist only for such vectors.
template <class V>
inline constexpr bool kInHalves = kIsa == Isa::AVX2 && sizeof(V) == 32;

// The same 16 bytes in both halves.
template <class V>
WEFT_INLINE V load_twice([[maybe_unused]] const void* from) {
  static_assert(kInHalves<V>);
#if defined(WEFT_ISA_AVX2)
  return bit_cast<V>(_mm256_broadcastsi128_si256(load<__m128i>(from)));
#endif
}

// A Zen 3 blends four times as fast as it inserts.
template <class V>
WEFT_INLINE V load_halves([[maybe_unused]] const void* low, [[maybe_unused]] const void* high) {
  static_assert(kInHalves<V>);
#if defined(WEFT_ISA_AVX2)
  return bit_cast<V>(_mm256_blend_epi32(_mm256_castsi128_si256(load<__m128i>(low)),
                                        load_twice<__m256i>(high), 0xf0));
#endif
}

template <class V>
WEFT_INLINE void store_halves([[maybe_unused]] void* low, [[maybe_unused]] void* high,
                              [[maybe_unused]] V v) {
  static_assert(kInHalves<V>);
#if defined(WEFT_ISA_AVX2)
  _mm256_storeu2_m128i(static_cast<__m128i*>(high), static_cast<__m128i*>(low),
                       bit_cast<__m256i>(v));
#endif
}

// Half `First` of `a`, and then half `Second` of `b`.
template <int First, int Second, class V>
WEFT_INLINE V join_halves([[maybe_unused]] V a, [[maybe_unused]] V b) {
  static_assert(kInHalves<V>);
#if defined(WEFT_ISA_AVX2)
  const auto first = bit_cast<__m256i>(a);
  const auto second = bit_cast<__m256i>(b);
  return bit_cast<V>(First < Second
                         ? _mm256_blend_epi32(first, second, 0xf0)
                         : _mm256_permute2x128_si256(first, second, First | (2 + Second) << 4));
#endif
}

}  // namespace weft::cpu::WEFT_ISA

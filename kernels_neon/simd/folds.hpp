// A register of bytes whose halves or quarters lie apart in memory, at `address_of(fold)`.
#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

template <int Folds>
WEFT_INLINE Register<std::uint8_t> load_folds(const auto& address_of) {
  using Bytes = Register<std::uint8_t>;
  if constexpr (Folds == 1) {
    return load<Bytes>(address_of(0));
  } else {
#if defined(WEFT_ISA_AVX512)
    if constexpr (Folds == 2) {
      const __m512i all = _mm512_castsi256_si512(load<__m256i>(address_of(0)));
      return bit_cast<Bytes>(_mm512_maskz_inserti64x4(0xff, all, load<__m256i>(address_of(1)), 1));
    } else {
      __m512i all = _mm512_castsi128_si512(load<__m128i>(address_of(0)));
      all = _mm512_inserti32x4(all, load<__m128i>(address_of(1)), 1);
      all = _mm512_inserti32x4(all, load<__m128i>(address_of(2)), 2);
      return bit_cast<Bytes>(_mm512_inserti32x4(all, load<__m128i>(address_of(3)), 3));
    }
#elif defined(WEFT_ISA_AVX2)
    if constexpr (Folds == 2) {
      return bit_cast<Bytes>(
          _mm256_set_m128i(load<__m128i>(address_of(1)), load<__m128i>(address_of(0))));
    } else {
      // A broadcast is only a load, and a blend takes any unit.
      const auto spread = [&](int fold) __attribute__((always_inline)) {
        return _mm256_set1_epi64x(load<std::int64_t>(address_of(fold)));
      };
      return bit_cast<Bytes>(_mm256_blend_epi32(_mm256_blend_epi32(spread(0), spread(1), 0x0c),
                                                _mm256_blend_epi32(spread(2), spread(3), 0xc0),
                                                0xf0));
    }
#else
    using Fold = UnsignedOfSize<kVectorBytes / Folds>;
    return bit_cast<Bytes>(
        from_lanes<Register<Fold>>([&](int fold) { return load<Fold>(address_of(fold)); }));
#endif
  }
}

}  // namespace weft::cpu::WEFT_ISA

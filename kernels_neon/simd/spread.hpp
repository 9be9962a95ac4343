// Loads several short rows into one register, each at the start of a slot of its own.
#pragma once

#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

// Slots of 16 bytes, from rows of any `pitch`; for registers of one or two.
template <class Element>
WEFT_INLINE Register<std::uint32_t> load_parts(const Element* from,
                                               [[maybe_unused]] std::int64_t pitch) {
  using Words = Register<std::uint32_t>;
#if defined(WEFT_ISA_AVX2)
  return bit_cast<Words>(_mm256_set_m128i(load<__m128i>(from + pitch), load<__m128i>(from)));
#else
  static_assert(sizeof(Register<Element>) == 16);
  return load<Words>(from);
#endif
}

// It works only if `kHasLookup`.
template <class Element>
class Spreader {
 public:
  using Elements = Register<Element>;

  // In elements. `slot` is a power of two from 2 to half a register, and `pitch` is from 0 to that.
  Spreader(std::int64_t pitch, std::int64_t slot) {
    const auto numbers = kLaneNumbers<Sources> * kUnit;
    const auto pitch_bytes = static_cast<Source>(pitch * sizeof(Element));
    const auto slot_bytes = static_cast<Source>(slot * sizeof(Element));
    sources_ = (numbers >> __builtin_ctz(slot_bytes)) * pitch_bytes +
               (numbers & static_cast<Source>(slot_bytes - 1));
#if defined(WEFT_ISA_AVX512)
    sources_ = (sources_ >> 1) + (sources_ & 1) * kLanesOf<Sources>;
#elif defined(WEFT_ISA_AVX2)
    upper_half_ = sources_[16];
    sources_ = kLaneNumbers<Sources> < 16 ? sources_ : sources_ - upper_half_;
#endif
  }

  // It reads up to a register and one byte. What follows a row in its slot is arbitrary.
  WEFT_INLINE Elements load_rows(const Element* from) const {
#if defined(WEFT_ISA_AVX512)
    // Without VBMI only 16-bit lanes move, so rows at odd addresses come from a second load.
    const auto sources = bit_cast<__m512i>(sources_);
    const auto even = load<__m512i>(from);
    return bit_cast<Elements>(
        sizeof(Element) == 1 ? _mm512_permutex2var_epi16(even, sources, load<__m512i>(from + 1))
                             : _mm512_permutexvar_epi16(sources, even));
#elif defined(WEFT_ISA_AVX2)
    const auto* upper = reinterpret_cast<const char*>(from) + upper_half_;
    const __m256i halves = _mm256_set_m128i(load<__m128i>(upper), load<__m128i>(from));
    return bit_cast<Elements>(_mm256_shuffle_epi8(halves, bit_cast<__m256i>(sources_)));
#elif defined(WEFT_ISA_NEON)
    return bit_cast<Elements>(vqtbl1q_u8(load<uint8x16_t>(from), sources_));
#else
    return load<Elements>(from);
#endif
  }

 private:
  static constexpr int kUnit = kIsa == Isa::AVX512 ? 2 : 1;  // The bytes that move together.
  using Source = std::conditional_t<kUnit == 2, std::uint16_t, std::uint8_t>;
  using Sources = Register<Source>;

  Sources sources_;
  [[maybe_unused]] Source upper_half_ = 0;  // Where it is loaded from, if lookups stay in halves.
};

}  // namespace weft::cpu::WEFT_ISA

#pragma once

#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {

// Loads a byte into the bottom or the top of each int32 lane, in one instruction whichever it is.
class ByteLanes {
 public:
#if defined(WEFT_ISA_NEON) || defined(WEFT_ISA_AVX2) || defined(WEFT_ISA_AVX512)
  // An index with its top bit set picks a zero.
  WEFT_INLINE explicit ByteLanes(bool at_top) {
    const auto lanes = from_lanes<Ints>([](std::size_t lane) { return lane; });
    order_ = at_top ? lanes << 24 | 0x808080 : lanes | ~0xff;
  }

  WEFT_INLINE Ints operator()(const std::uint8_t* from) const {
#if defined(WEFT_ISA_NEON)
    const Ints bytes{load<std::int32_t>(from)};
    return bit_cast<Ints>(vqtbl1q_u8(bit_cast<uint8x16_t>(bytes), bit_cast<uint8x16_t>(order_)));
#elif defined(WEFT_ISA_AVX2)
    return bit_cast<Ints>(_mm256_shuffle_epi8(_mm256_set1_epi64x(load<std::int64_t>(from)),
                                              bit_cast<__m256i>(order_)));
#else
    const __m512i bytes = _mm512_maskz_broadcast_i32x4(kAllLanes, load<__m128i>(from));
    return bit_cast<Ints>(_mm512_shuffle_epi8(bytes, bit_cast<__m512i>(order_)));
#endif
  }

 private:
  Ints order_;
#else
  WEFT_INLINE explicit ByteLanes(bool at_top) : shift_(at_top ? 24 : 0) {}

  WEFT_INLINE Ints operator()(const std::uint8_t* from) const {
    return widen_bytes(load<Vector<std::uint8_t, kFloatLanes>>(from)) << shift_;
  }

 private:
  int shift_;
#endif
};

}  // namespace weft::cpu::WEFT_ISA

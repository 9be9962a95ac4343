// Whole registers of bytes, through a table of all 256.
#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

using Bytes = Register<std::uint8_t>;

// Holds a table of 256 bytes, in registers as far as they go.
class ByteTable {
 public:
#if defined(__aarch64__)
  WEFT_INLINE explicit ByteTable(const std::uint8_t* table)
      : parts_{vld1q_u8_x4(table), vld1q_u8_x4(table + 64), vld1q_u8_x4(table + 128),
               vld1q_u8_x4(table + 192)} {}

  WEFT_INLINE Bytes operator()(Bytes index) const {
    Bytes found = vqtbl4q_u8(parts_[0], index);
    found = vqtbx4q_u8(found, parts_[1], index ^ 64);
    found = vqtbx4q_u8(found, parts_[2], index ^ 128);
    return vqtbx4q_u8(found, parts_[3], index ^ 192);
  }

 private:
  uint8x16x4_t parts_[4];
#elif defined(WEFT_ISA_AVX512) || defined(WEFT_ISA_AVX2)
  // A shuffle gives zero for a negative index, so an index meets every row up to its own. Each row
  // therefore holds its difference from the one before it in its half of the table.
  WEFT_INLINE explicit ByteTable(const std::uint8_t* table) {
    for (int row = 0; row < 16; ++row) {
      auto bytes = load<__m128i>(table + 16 * row);
      if (row % 8 > 0) bytes ^= load<__m128i>(table + 16 * (row - 1));
#if defined(WEFT_ISA_AVX512)
      rows_[row] = _mm512_maskz_broadcast_i32x4(kAllLanes, bytes);
#else
      rows_[row] = _mm256_broadcastsi128_si256(bytes);
#endif
    }
  }

  WEFT_INLINE Bytes operator()(Bytes index) const {
    Words found[2] = {};
    Words left[2] = {bit_cast<Words>(index), bit_cast<Words>(index ^ 128)};
#pragma GCC unroll 16
    for (int turn = 0; turn < 16; ++turn) {
      const int half = turn % 2;
#if defined(WEFT_ISA_AVX512)
      found[half] ^= _mm512_shuffle_epi8(rows_[8 * half + turn / 2], left[half]);
      left[half] = _mm512_subs_epi8(left[half], _mm512_set1_epi8(16));
#else
      found[half] ^= _mm256_shuffle_epi8(rows_[8 * half + turn / 2], left[half]);
      left[half] = _mm256_subs_epi8(left[half], _mm256_set1_epi8(16));
#endif
    }
    return bit_cast<Bytes>(found[0] ^ found[1]);
  }

 private:
  using Words = Register<long long>;
  Words rows_[16];
#else
  explicit ByteTable(const std::uint8_t* table) : table_(table) {}

  WEFT_INLINE Bytes operator()(Bytes index) const {
    return from_lanes<Bytes>([&](std::size_t lane) { return table_[index[lane]]; });
  }

 private:
  const std::uint8_t* table_;
#endif
};

}  // namespace weft::cpu::WEFT_ISA

// Between a vector of each of a few planes and their packed records in memory.
#pragma once

#include "kernels_neon/copy/store_order.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/simd/halves.hpp"
#include "kernels_neon/simd/spread.hpp"

namespace weft::cpu::WEFT_ISA {

// With AVX2 each half of a vector holds a tile of its own, so only the records cross the halves.
template <class V>
inline constexpr int kTilesIn = kInHalves<V> && sizeof(LaneOf<V>) < 8 ? 2 : 1;

template <class V, int Ways>
WEFT_INLINE void store_records(std::byte* to, V (&planes)[Ways]) {
  interleave<Ways, V, kLanesOf<V> / kTilesIn<V>>(planes);
#pragma GCC unroll 9
  for (int i = 0; i < Ways; ++i) {
    V records = planes[i];
    if constexpr (kTilesIn<V> > 1) {
      const V first = planes[2 * i % Ways];
      const V second = planes[(2 * i + 1) % Ways];
      records = 2 * i + 1 < Ways ? join_halves<0, 0>(first, second)
                : 2 * i < Ways   ? join_halves<0, 1>(first, second)
                                 : join_halves<1, 1>(first, second);
    }
    store_in_order(to + i * sizeof(V), records);
  }
}

template <class V, int Ways>
WEFT_INLINE void load_records(const std::byte* from, V (&planes)[Ways]) {
  constexpr std::int64_t kPart = sizeof(V) / kTilesIn<V>;
#pragma GCC unroll 9
  for (int i = 0; i < Ways; ++i) {
    if constexpr (kTilesIn<V> > 1) {
      planes[i] = bit_cast<V>(load_parts(from + i * kPart, Ways * kPart));
    } else {
      planes[i] = load<V>(from + i * kPart);
    }
  }
  deinterleave<Ways, V, kLanesOf<V> / kTilesIn<V>>(planes);
}

}  // namespace weft::cpu::WEFT_ISA

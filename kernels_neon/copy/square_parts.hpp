// Parts of a square for AVX2. Two lines come together in the halves of a vector as they are loaded,
// which spares shuffles and registers.
#pragma once

#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/simd/halves.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA {

// The lines of either side, in turn.
template <class Byte>
struct Planes {
  Byte* start;
  const std::int64_t* offsets;

  WEFT_INLINE Planes(Byte* first, const std::int64_t* apart) : start(first), offsets(apart) {}
  WEFT_INLINE Byte* at(int later) const { return start + offsets[later]; }
  WEFT_INLINE void advance(int lines) { offsets += lines; }
};

template <class Byte>
struct Records {
  Byte* start;
  std::int64_t pitch;

  WEFT_INLINE Records(Byte* first, std::int64_t apart) : start(first), pitch(apart) {}
  WEFT_INLINE Byte* at(int later) const { return start + later * pitch; }
  WEFT_INLINE void advance(int lines) { start = pinned(start + lines * pitch); }
};

// Interleaves half a vector from each of `2 * Count` lines: the later ones in the upper halves.
template <class V, int Count, class From>
WEFT_INLINE void load_zipped(From from, V (&v)[Count]) {
#pragma GCC unroll 16
  for (int i = 0; i < Count; ++i, from.advance(1))
    v[i] = load_halves<V>(from.at(0), from.at(Count));
  zip_rounds<Count, kLanesOf<V> / 2>(v);
}

// Reads half a vector from each line, and writes whole ones.
template <class V, class From, class To>
WEFT_INLINE void move_half_square(From from, To to) {
  V v[kLanesOf<V> / 2];
  load_zipped(from, v);
#pragma GCC unroll 16
  for (const V column : v) {
    store(to.at(0), column);
    to.advance(1);
  }
}

// A square whose lines are like `V`: a whole vector, or half of one.
template <class V, class From, class To>
WEFT_INLINE void move_square_in_halves(From from, To to) {
  if constexpr (kInHalves<V>) {
    move_half_square<V>(from, to);
    from.start += sizeof(V) / 2;
    to.advance(kLanesOf<V> / 2);
    move_half_square<V>(from, to);
  } else {
    Register<LaneOf<V>> v[kLanesOf<V> / 2];
    load_zipped(from, v);
#pragma GCC unroll 8
    for (const auto columns : v) {
      store_halves(to.at(0), to.at(1), by_source<2>(columns));
      to.advance(2);
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA

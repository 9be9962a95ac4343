// Kernels between a few planes and packed records: interleaves and de-interleaves.
#pragma once

#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/spread.hpp"

namespace weft::cpu::WEFT_ISA {

// AVX2's shuffles are dear across 16 bytes, so there each half of a vector holds a tile of its own.
// Only the records are then loaded and stored in halves.
template <class V>
inline constexpr int kTilesIn =
    kIsa == Isa::AVX2 && sizeof(V) == 32 && sizeof(LaneOf<V>) < 8 ? 2 : 1;

template <class V, int Ways>
WEFT_INLINE void store_records(std::byte* to, V (&planes)[Ways]) {
  constexpr int kSpan = kLanesOf<V> / kTilesIn<V>;
  constexpr std::int64_t kPart = sizeof(V) / kTilesIn<V>;
  constexpr std::make_index_sequence<kSpan> kEach;
  interleave<Ways, V, kSpan>(planes);
#pragma GCC unroll 9
  for (int i = 0; i < Ways; ++i)
    store(to + i * kPart, pick_lanes<0, 1>(planes[i], planes[i], kEach));
  if constexpr (kTilesIn<V> > 1) {
#pragma GCC unroll 9
    for (int i = 0; i < Ways; ++i) {
      store(to + (Ways + i) * kPart, pick_lanes<kSpan, 1>(planes[i], planes[i], kEach));
    }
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

// A few planes, and records without gaps. A row may be a single tile, too little to test for a
// border each time.
template <class V, int Ways, bool kFromPlanes, bool kBordered = false>
[[gnu::flatten, gnu::noinline]] void move_packed(const Block& block) {
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  constexpr std::int64_t kBytes = sizeof(V);
  const BorderWriter border(*block.border);
  if constexpr (!kBordered && Ways <= Tile::kMostBorderedPlanes && kUnit <= Border::kWidestUnit) {
    if (block.border->unit != 0) return move_packed<V, Ways, kFromPlanes, true>(block);
  }
  const Prefetcher ahead(block);
  const std::int64_t length = block.row.extent;
  std::int64_t planes[Ways];
#pragma GCC unroll 9
  for (int i = 0; i < Ways; ++i) planes[i] = i == 0 ? 0 : block.pattern->offsets[i];
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    cover<kLanesOf<V>>(length, [&](std::int64_t at) {
      const std::byte* source = pinned(from + at * (kFromPlanes ? 1 : Ways) * kUnit);
      std::byte* target = pinned(to + at * (kFromPlanes ? Ways : 1) * kUnit);
      if (ahead.exists()) {
        prefetch_each(kFromPlanes ? ahead.source(source) : ahead.output(target), planes);
        prefetch_lines<Ways * kBytes>(kFromPlanes ? ahead.output(target) : ahead.source(source));
      }
      V v[Ways];
      if constexpr (kFromPlanes) {
#pragma GCC unroll 9
        for (int i = 0; i < Ways; ++i) v[i] = load<V>(source + planes[i]);
        store_records(target, v);
      } else {
        load_records(source, v);
#pragma GCC unroll 9
        for (int i = 0; i < Ways; ++i) store(target + planes[i], v[i]);
      }
    });
    if constexpr (kBordered) border.write_units<LaneOf<V>>(from, to);
  });
}

template <class T, int Ways, int Bytes>
constexpr Tile packed_tile() {
  using V = Vector<T, Bytes / sizeof(T)>;
  return {Ways, kLanesOf<V>, true, move_packed<V, Ways, true>, move_packed<V, Ways, false>};
}

}  // namespace weft::cpu::WEFT_ISA

// Kernels between a few planes and packed records: interleaves and de-interleaves.
#pragma once

#include "kernels_neon/copy/ended_tiles.hpp"
#include "kernels_neon/copy/records.hpp"
#include "kernels_neon/copy/rows.hpp"

namespace weft::cpu::WEFT_ISA {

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

// For AVX2: tiles of half a vector from two rows at once, where their shuffles take the time.
template <class T, int Ways, bool kFromPlanes>
[[gnu::flatten]] void move_paired(const Block& block) {
  using V = Register<T>;
  constexpr std::int64_t kUnit = sizeof(T);
  constexpr int kLanes = kLanesOf<V> / 2;
  const std::int64_t length = block.row.extent;
  const std::int64_t* planes = block.pattern->offsets;
  const Loop rows = block.rows;
  for_each_layer(block, [&](const std::byte* from, std::byte* to) {
    for (std::int64_t left = rows.extent; left > 0;
         left -= 2, from += 2 * rows.from, to += 2 * rows.to) {
      const Loop second = rows.by(left > 1 ? 1 : 0, 1);
      cover<kLanes>(length, [&](std::int64_t at) {
        const std::byte* source = pinned(from + at * (kFromPlanes ? 1 : Ways) * kUnit);
        const std::byte* later_source = pinned(source + second.from);
        std::byte* target = pinned(to + at * (kFromPlanes ? Ways : 1) * kUnit);
        std::byte* later_target = pinned(target + second.to);
        V v[Ways];
#pragma GCC unroll 9
        for (int i = 0; i < Ways; ++i) {
          const std::int64_t offset = kFromPlanes ? planes[i] : i * kLanes * kUnit;
          v[i] = load_halves<V>(source + offset, later_source + offset);
        }
        kFromPlanes ? interleave<Ways, V, kLanes>(v) : deinterleave<Ways, V, kLanes>(v);
#pragma GCC unroll 9
        for (int i = 0; i < Ways; ++i) {
          const std::int64_t offset = kFromPlanes ? i * kLanes * kUnit : planes[i];
          store_halves(target + offset, later_target + offset, v[i]);
        }
      });
    }
  });
}

template <class T, int Ways, int Bytes>
constexpr Tile packed_tile() {
  using V = Vector<T, Bytes / sizeof(T)>;
  constexpr int kLanes = kLanesOf<V>;
  if constexpr (kTilesIn<V> > 1 && Ways <= End::kMaxWindows) {
    return {Ways, kLanes, true, interleave_ended<V, Ways>, deinterleave_ended<V, Ways>, true};
  } else if constexpr (kInHalves<Register<T>> && Bytes == 16 && Ways == 9) {
    return {Ways, kLanes, true, move_paired<T, Ways, true>, move_paired<T, Ways, false>};
  } else {
    return {Ways, kLanes, true, move_packed<V, Ways, true>, move_packed<V, Ways, false>};
  }
}

}  // namespace weft::cpu::WEFT_ISA

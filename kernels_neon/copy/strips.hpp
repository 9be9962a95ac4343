// Transposes between planes and packed records, for AVX2. A few planes at a time go through a row
// whose records stay in the first-level cache, and fetch the next row as they go.
#pragma once

#include "kernels_neon/copy/squares.hpp"

namespace weft::cpu::WEFT_ISA {

template <class V, bool kFromPlanes>
[[gnu::flatten]] void move_strips(const Block& block) {
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  constexpr int kSide = kLanesOf<V>;
  // Half a square still stores whole vectors to the planes.
  constexpr int kPlanes = kFromPlanes ? kSide : kSide / 2;
  constexpr int kTilesInLine = kCacheLine / sizeof(V);
  const Pattern& pattern = *block.pattern;
  const std::int64_t length = block.row.extent;
  const std::int64_t count = pattern.count;
  const std::int64_t pitch = count * kUnit;
  const bool fetches_planes = pattern.fetches;
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    const std::byte* next_planes = kFromPlanes ? from + block.rows.from : to + block.rows.to;
    const std::byte* next_records = kFromPlanes ? to + block.rows.to : from + block.rows.from;
    cover<kPlanes>(count, [&](std::int64_t first) {
      const std::int64_t* planes = pattern.offsets + first;
      cover<kSide>(length, [&](std::int64_t at) {
        const std::int64_t along = at * kUnit;
        const std::int64_t across = at * pitch + first * kUnit;
        prefetch_lines<kPlanes * sizeof(V)>(next_records);
        next_records += kPlanes * sizeof(V);
        if (fetches_planes) {
          // The tiles of a cache line share its planes out.
          const std::int64_t* share =
              planes + (at / kSide & (kTilesInLine - 1)) * (kPlanes / kTilesInLine);
#pragma GCC unroll 16
          for (int i = 0; i < kPlanes / kTilesInLine; ++i) {
            __builtin_prefetch(next_planes + along + share[i], 0, 2);
          }
        }
        if constexpr (kFromPlanes) {
          move_square<V, true>(pinned(from + along), pinned(to + across), planes, nullptr, pitch);
        } else {
          move_half_square<V>(Records{pinned(from + across), pitch},
                              Planes{pinned(to + along), planes});
        }
      });
    });
  });
}

template <class T>
constexpr Tile strip_tile() {
  using V = Register<T>;
  if constexpr (kInHalves<V> && sizeof(T) < 8) {
    return {kLanesOf<V>, kLanesOf<V>, false, move_strips<V, true>, move_strips<V, false>};
  } else {
    return {};
  }
}

}  // namespace weft::cpu::WEFT_ISA

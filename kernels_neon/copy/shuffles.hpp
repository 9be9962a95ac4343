// Kernels for any short pattern: reversals, strided reads, and pixels of a few channels.
#pragma once

#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

// A pattern may fill less than a vector. The excess then falls within the neighbouring steps, so
// only the two ends of a row need partial loads and stores.
template <class V, int Windows>
[[gnu::flatten]] void shuffle_rows(const Block& block) {
  constexpr std::int64_t kLane = sizeof(LaneOf<V>);
  const Loop row = block.row;
  const std::int64_t steps = block.pattern->steps;
  const std::int64_t last = row.extent - steps;
  const std::int64_t needed = block.pattern->window_bytes / kLane;
  const std::int64_t filled = steps * row.to / kLane;
  // Hardware prefetchers lose track of rows that are read backwards, so each row fetches the next.
  const std::int64_t next_row = block.rows.from + (row.from < 0 ? last * row.from : 0);
  const std::int64_t upwards = row.from < 0 ? -row.from : row.from;
  std::int64_t windows[Windows];
  V indices[Windows];
#pragma GCC unroll 4
  for (int i = 0; i < Windows; ++i) {
    windows[i] = block.pattern->offsets[i];
    indices[i] =
        convert<LaneOf<V>>(load<Vector<std::int8_t, kLanesOf<V>>>(block.pattern->indices[i]));
  }
  for_each_row<Rows::BORDERED>(block, [&](const std::byte* from, std::byte* to) {
    const auto shuffle = [&](std::int64_t at, std::int64_t loaded, std::int64_t stored) {
      if (Windows == 1) __builtin_prefetch(from + next_row + at * upwards);
      V result{};
#pragma GCC unroll 4
      for (int i = 0; i < Windows; ++i) {
        const std::byte* window = from + at * row.from + windows[i];

        result |=
            lookup(Windows == 1 ? load_first<V>(window, loaded) : load<V>(window), indices[i]);
      }
      store_first(to + at * row.to, result, stored);
    };
    shuffle(0, needed, filled);
    for (std::int64_t at = steps; at < last; at += steps) shuffle(at, kLanesOf<V>, kLanesOf<V>);
    if (last > 0) shuffle(last, needed, filled);
  });
}

template <class V>
constexpr Shuffle shuffle_kernels() {
  if constexpr (kHasLookup) {
    return {sizeof(LaneOf<V>),
            kLanesOf<V> > 32 ? 2 : 1,
            sizeof(V),
            {shuffle_rows<V, 1>, shuffle_rows<V, 2>, shuffle_rows<V, 3>, shuffle_rows<V, 4>}};
  } else {
    return {};
  }
}

}  // namespace weft::cpu::WEFT_ISA

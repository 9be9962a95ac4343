// Kernels between planes and records: interleaves, de-interleaves and transposes.
#pragma once

#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/copy/zip.hpp"

namespace weft::cpu::WEFT_ISA {

// Loads `Count` vectors, has `rearrange` work on them, and stores them. Vector i lies at
// `in_planes(i)` on one side and `in_records(i)` on the other.
template <class V, int Count, bool kFromPlanes>
WEFT_INLINE void move_tile(const std::byte* from, std::byte* to, const auto& in_planes,
                           const auto& in_records, const auto& rearrange) {
  V v[Count];
#pragma GCC unroll 16
  for (int i = 0; i < Count; ++i)
    v[i] = load<V>(from + (kFromPlanes ? in_planes(i) : in_records(i)));
  rearrange(v);
#pragma GCC unroll 16
  for (int i = 0; i < Count; ++i) store(to + (kFromPlanes ? in_records(i) : in_planes(i)), v[i]);
}

// A few planes, and records without gaps. A row may be a single tile, too little to test for a
// border each time.
template <class V, int Ways, bool kFromPlanes, bool kBordered = false>
[[gnu::flatten, gnu::noinline]] void move_packed(const Block& block) {
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  const Border& border = *block.border;
  if constexpr (!kBordered && Ways <= Tile::kMostBorderedPlanes && kUnit <= Border::kWidestUnit) {
    if (border.unit != 0) return move_packed<V, Ways, kFromPlanes, true>(block);
  }
  const std::int64_t length = block.row.extent;
  std::int64_t planes[Ways];
#pragma GCC unroll 9
  for (int i = 0; i < Ways; ++i) planes[i] = block.pattern->offsets[i];
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    cover<kLanesOf<V>>(length, [&](std::int64_t at) {
      move_tile<V, Ways, kFromPlanes>(
          from, to, [&](int i) { return planes[i] + at * kUnit; },
          [&](int i) { return (at * Ways + i * kLanesOf<V>)*kUnit; },
          [](V(&v)[Ways]) { kFromPlanes ? interleave(v) : deinterleave(v); });
    });
    if constexpr (kBordered) write_border<LaneOf<V>>(border, from, to);
  });
}

// Asks for what later squares will need, as those at index `at` of a row begin.
template <class V, bool kFromPlanes>
WEFT_INLINE void fetch_ahead(const Block& block, const std::byte* from, const std::byte* to,
                             std::int64_t at) {
  constexpr std::int64_t kLine = 64;
  constexpr std::int64_t kRecordsAhead = 16;
  const std::int64_t pitch = kFromPlanes ? block.row.to : block.row.from;
  const std::byte* ends = (kFromPlanes ? to : from) + (at + kRecordsAhead) * pitch + kLine - 1;
#pragma GCC unroll 16
  for (int i = 0; i < kLanesOf<V>; ++i) __builtin_prefetch(ends + i * pitch);
  const std::size_t along = at * sizeof(LaneOf<V>);
  if (!block.pattern->fetches_planes || along % kLine >= sizeof(V)) return;
  const std::byte* next = (kFromPlanes ? from + block.rows.from : to + block.rows.to) + along;
  for (int i = 0; i < block.pattern->count; ++i)
    __builtin_prefetch(next + block.pattern->offsets[i]);
}

// Any planes and any pitch of the records, in squares.
template <class V, bool kFromPlanes>
[[gnu::flatten]] void move_squares(const Block& block) {
  constexpr int kSide = kLanesOf<V>;
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  const std::int64_t length = block.row.extent;
  const std::int64_t pitch = kFromPlanes ? block.row.to : block.row.from;
  const std::int64_t* planes = block.pattern->offsets;
  const int plane_count = block.pattern->count;
  const bool fetches = block.pattern->fetches_records;
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    cover<kSide>(length, [&](std::int64_t at) {
      if (__builtin_expect(fetches, 0)) fetch_ahead<V, kFromPlanes>(block, from, to, at);
      cover<kSide>(plane_count, [&](std::int64_t plane) {
        const std::int64_t along = at * kUnit;
        const std::int64_t across = at * pitch + plane * kUnit;
        move_tile<V, kSide, kFromPlanes>(
            from + (kFromPlanes ? along : across), to + (kFromPlanes ? across : along),
            [&](int i) { return planes[plane + i]; }, [&](int i) { return i * pitch; },
            [](V(&v)[kSide]) { transpose(v); });
      });
    });
  });
}

template <class T, int Ways, int Bytes>
constexpr Tile packed_tile() {
  using V = Vector<T, Bytes / sizeof(T)>;
  return {Ways, kLanesOf<V>, true, move_packed<V, Ways, true>, move_packed<V, Ways, false>};
}

// A square of `Side` units, if that makes rows of 8 to `Widest` bytes.
template <class T, int Side, int Widest>
constexpr Tile square_tile() {
  if constexpr (Side * sizeof(T) >= 8 && Side * sizeof(T) <= Widest) {
    using V = Vector<T, Side>;
    return {Side, Side, false, move_squares<V, true>, move_squares<V, false>};
  } else {
    return {};
  }
}

}  // namespace weft::cpu::WEFT_ISA

// Transposes: kernels between any planes and records of any pitch.
#pragma once

#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/copy/square_parts.hpp"
#include "kernels_neon/copy/zip.hpp"

namespace weft::cpu::WEFT_ISA {

// Hardware prefetchers cannot follow a transpose. So while it does one row, this asks for the
// next row's pieces of one side, in memory order and at the same pace.
struct Fetcher {
  const std::byte* start;
  const std::int64_t* offsets;  // Of the pieces; null if they are `pitch` apart.
  std::int64_t pitch;
  std::int64_t pieces;
  std::int64_t piece_bytes;
  std::int64_t next = 0;
  std::int64_t owed = 0;

  [[gnu::noinline]] void fetch(std::int64_t bytes) {
    for (owed += bytes; owed > 0 && next < pieces; owed -= piece_bytes, ++next) {
      const std::byte* piece = start + (offsets != nullptr ? offsets[next] : next * pitch);
      for (std::int64_t at = 0; at < piece_bytes; at += kCacheLine) {
        __builtin_prefetch(piece + at, 0, 2);
      }
      if (pitch != piece_bytes) __builtin_prefetch(piece + piece_bytes - 1, 0, 2);
    }
  }
};

// A few multiples of the pitch stay in registers, and more are loaded. In a wide square those loads
// would compete with the vectors, so a pointer steps instead; columns come from each 16 bytes in
// turn.
template <class V, bool kFromPlanes>
WEFT_INLINE void move_square(const std::byte* from, std::byte* to, const std::int64_t* planes,
                             const std::int64_t* records, std::int64_t pitch) {
  constexpr int kSide = kLanesOf<V>;
  constexpr int kSteps = sizeof(V) > 16 && kSide > 8 ? 16 / sizeof(LaneOf<V>) : 1;
  const auto record = [&](int i) { return kSide <= 8 || kSteps > 1 ? i * pitch : records[i]; };
  const auto row = [&](int i) {
    if (kFromPlanes || kSteps == 1) return load<V>(from + (kFromPlanes ? planes[i] : record(i)));
    if (i > 0) from = pinned(from + pitch);
    return load<V>(from);
  };
  transpose<V>(row, [&](int i, V column) {
    if (kFromPlanes && i > 0 && i < kSteps) to = pinned(to + pitch);
    store(to + (kFromPlanes ? record(i / kSteps * kSteps) : planes[i]), column);
  });
}

// AVX2 has too few registers for a square of bytes.
template <class V, bool kFromPlanes>
  requires(kIsa == Isa::AVX2 && sizeof(LaneOf<V>) == 1 && sizeof(V) >= 16)
WEFT_INLINE void move_square(const std::byte* from, std::byte* to, const std::int64_t* planes,
                             const std::int64_t* /*records*/, std::int64_t pitch) {
  if constexpr (kFromPlanes) {
    move_square_in_halves<V>(Planes{from, planes}, Records{to, pitch});
  } else {
    move_square_in_halves<V>(Records{from, pitch}, Planes{to, planes});
  }
}

template <class V, bool kFromPlanes>
[[gnu::flatten]] void move_squares(const Block& block) {
  constexpr int kSide = kLanesOf<V>;
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  const Pattern& pattern = *block.pattern;
  const std::int64_t length = block.row.extent;
  const std::int64_t pitch = kFromPlanes ? block.row.to : block.row.from;
  const std::int64_t count = pattern.count;
  const std::int64_t width = pattern.strip;
  // A pixel with blocks of 4 x 4 is often a single square, too little for the loops below.
  if (kIsa == Isa::AVX2 && kSide == 16 && length == kSide && count == kSide) {
    return for_each_row(block, [&](const std::byte* from, std::byte* to) {
      move_square<V, kFromPlanes>(from, to, pattern.offsets, pattern.records, pitch);
    });
  }
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    const std::byte* next_from = from + block.rows.from;
    const std::byte* next_to = to + block.rows.to;
    Fetcher planes{kFromPlanes ? next_from : next_to, pattern.offsets, 0, count, length * kUnit};
    Fetcher records{kFromPlanes ? next_to : next_from, nullptr, pitch, length, count * kUnit};
    for (std::int64_t strip = 0; strip < count; strip += width) {
      const std::int64_t end = strip + width < count ? strip + width : count;
      const std::int64_t first = strip < end - kSide ? strip : end - kSide;
      cover<kSide>(length, [&](std::int64_t at) {
        if (pattern.fetches) {
          planes.fetch(kSide * width * kUnit);
          records.fetch(kSide * width * kUnit);
        }
        cover<kSide>(end - first, [&](std::int64_t within) {
          const std::int64_t along = at * kUnit;
          const std::int64_t across = at * pitch + (first + within) * kUnit;
          move_square<V, kFromPlanes>(pinned(from + (kFromPlanes ? along : across)),
                                      pinned(to + (kFromPlanes ? across : along)),
                                      pattern.offsets + first + within, pattern.records, pitch);
        });
      });
    }
  });
}

// A square whose rows have `Bytes`, if there are such vectors and they hold 4 to 32 units.
template <class T, int Bytes>
constexpr Tile square_tile() {
  if constexpr (Bytes <= kVectorBytes && Bytes >= 4 * sizeof(T) && Bytes <= 32 * sizeof(T)) {
    using V = Vector<T, Bytes / sizeof(T)>;
    return {kLanesOf<V>, kLanesOf<V>, false, move_squares<V, true>, move_squares<V, false>};
  } else {
    return {};
  }
}

}  // namespace weft::cpu::WEFT_ISA

// How taps combine. `first` starts a fold, and `next` continues it.
#pragma once

#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/sampling/resample_kernels.hpp"
#include "kernels_neon/simd/stream.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

using namespace cpu::resample;

// Not fused, because the portable form cannot fuse and quantised results must agree.
struct WeightedSum {
  WEFT_INLINE static Floats first(Floats value, Floats weight) { return value * weight; }
  WEFT_INLINE static Floats next(Floats sum, Floats value, Floats weight) {
    return sum + value * weight;
  }
};

// A weight of minus zero sits out.
struct Maximum {
  WEFT_INLINE static Floats first(Floats value, Floats weight) { return value * weight; }
  WEFT_INLINE static Floats next(Floats most, Floats value, Floats weight) {
    return bit_cast<Ints>(weight) >= 0 ? maximum(most, value * weight) : most;
  }
};

// Such folds do so little to each vector that their commonest cells are worth loops of their own.
template <class T, class Fold>
inline constexpr bool kSumsFloats = std::is_same_v<T, float> && std::is_same_v<Fold, WeightedSum>;

// Folds `taps`, of which there is at least one, into `N` vectors. `values_at(pixel, values)` gives
// the vectors of one tap.
template <class Fold, int N, class ValuesAt>
WEFT_INLINE void fold_taps(const Tap* taps, std::int64_t count, Floats (&folded)[N],
                           const ValuesAt& values_at) {
  Floats values[N];
  values_at(taps->pixel, values);
  unrolled<N>([&](int i) { folded[i] = Fold::first(values[i], floats(taps->weight)); });
  for (std::int64_t next = 1; next < count; ++next) {
    const Tap tap = taps[next];
    values_at(tap.pixel, values);
    unrolled<N>([&](int i) { folded[i] = Fold::next(folded[i], values[i], floats(tap.weight)); });
  }
}

// `N` vectors of a row, of which the first `count` lanes matter. The last may overlap the one
// before.
template <int N>
struct Block {
  std::int64_t start;
  std::int64_t last = (N - 1) * kFloatLanes;  // From `start`, as `operator[]` counts.
  std::int64_t count = kFloatLanes;

  WEFT_INLINE std::int64_t operator[](int i) const { return i + 1 < N ? i * kFloatLanes : last; }
};

// Calls `body(vectors, block)` over `total` lanes; `vectors` is an array to work in.
template <class Body>
WEFT_INLINE void for_each_block(std::int64_t total, const Body& body) {
  std::int64_t start = 0;
  for (Floats four[4]; start + 4 * kFloatLanes <= total; start += 4 * kFloatLanes) {
    body(four, Block<4>{start});
  }
  for (Floats two[2]; start + kFloatLanes < total; start += 2 * kFloatLanes) {
    const std::int64_t rest = total - start - kFloatLanes;
    body(two, Block<2>{start, rest < kFloatLanes ? rest : kFloatLanes});
  }
  if (Floats one[1]; start < total) body(one, Block<1>{start, 0, total - start});
}

// Calls `body(line, for_blocks)` for each of `count` lines of `total` lanes; `for_blocks` is
// `for_each_block` for one line. Lines of up to `N` vectors are one block, chosen once for all.
template <int N = 4, class Body>
[[gnu::flatten]] WEFT_INLINE void for_each_line(std::int64_t count, std::int64_t total,
                                                const Body& body) {
  if constexpr (N > 1) {
    if (total <= (N - 1) * kFloatLanes) return for_each_line<N - 1>(count, total, body);
  }
  Floats vectors[N];
  const auto block = N > 1 ? Block<N>{0, total - kFloatLanes} : Block<N>{0, 0, total};
  const auto in_one = [&](const auto& work) WEFT_INLINE_LAMBDA { work(vectors, block); };
  const auto in_many = [&](const auto& work) WEFT_INLINE_LAMBDA { for_each_block(total, work); };
  if (N < 4 || total <= N * kFloatLanes) {
    for (std::int64_t line = 0; line < count; ++line) body(line, in_one);
  } else {
    for (std::int64_t line = 0; line < count; ++line) body(line, in_many);
  }
}

// The same, but lines that are stored around the caches go in blocks that do not overlap.
template <bool kStreams, class Body>
[[gnu::flatten]] WEFT_INLINE void for_each_stored_line(std::int64_t count, std::int64_t total,
                                                       const Body& body) {
  if constexpr (kStreams) {
    Floats one[1];
    Floats four[4];
    const std::int64_t wide = total - total % (4 * kFloatLanes);
    const auto in_vectors = [&](const auto& work) WEFT_INLINE_LAMBDA {
      for (std::int64_t start = 0; start < wide; start += 4 * kFloatLanes)
        work(four, Block<4>{start});
      for_each_vector(total - wide, [&](std::int64_t start, auto lanes) {
        work(one, Block<1>{wide + start, 0, lanes});
      });
    };
    for (std::int64_t line = 0; line < count; ++line) body(line, in_vectors);
  } else {
    for_each_line(count, total, body);
  }
}

template <bool kStreams, int N>
WEFT_INLINE void store_block(float* line, Block<N> block, const Floats (&vectors)[N]) {
  unrolled<N>([&](int i) {
    float* const to = line + block.start + block[i];
    kStreams ? store_streaming(to, vectors[i], block.count)
             : store_first(to, vectors[i], block.count);
  });
}

// Only integers have a zero point.
template <class T>
WEFT_INLINE Floats centred(Floats codes, float zero_point) {
  if constexpr (std::is_integral_v<T>) return codes - zero_point;
  return codes;
}

}  // namespace weft::cpu::WEFT_ISA::resampling

// Bilinear sampling of floats in one stage. A few vectors slide down the output rows with the last
// two source lines, folded along x, in registers; so rows that share a line fold it once, and
// nothing passes through a tile.
#pragma once

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/lookup.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

// `fold_line(offset, line)` folds the source row at that offset, and `put(values, offset)` stores
// an output row.
template <int N>
WEFT_INLINE void slide_down(const auto& job, Floats (&values)[N], const auto& fold_line,
                            const auto& put) {
  Floats upper[N] = {};
  Floats lower[N] = {};
  std::int64_t upper_row = -2;
  std::int64_t to = 0;
  const Tap* const end = job.row_taps + 2 * job.row_count;
  for (const Tap* taps = job.row_taps; taps != end; taps += 2, to += job.row_pitch) {
    if (const std::int64_t row = taps[0].pixel; row != upper_row) [[likely]] {
      if (row != upper_row + 1) fold_line(row * job.row_stride, lower);
      unrolled<N>([&](int i) { upper[i] = lower[i]; });
      fold_line(row * job.row_stride + job.row_stride, lower);
      upper_row = row;
    }
    unrolled<N>([&](int i) {
      values[i] = WeightedSum::next(WeightedSum::first(upper[i], floats(taps[0].weight)), lower[i],
                                    floats(taps[1].weight));
    });
    put(values, to);
  }
}

template <int N>
WEFT_INLINE void slide_block(const ChannelsJob& job, Cell cell, float* to, Block<N> block,
                             Floats (&values)[N]) {
  const Tap left = job.taps[cell.first];
  const Tap right = job.taps[cell.first + cell.count - 1];
  const auto* const source = static_cast<const float*>(job.source) + block.start;
  const float* const lefts = source + left.pixel * job.pixel_stride;
  const float* const rights = source + right.pixel * job.pixel_stride;
  const auto fold_line = [&](std::int64_t row, Floats(&line)[N]) WEFT_INLINE_LAMBDA {
    const auto at = [&](const float* pixels, int i) {
      return load_some(pixels + row + block[i], block.count);
    };
    unrolled<N>([&](int i) { line[i] = WeightedSum::first(at(lefts, i), floats(left.weight)); });
    if (cell.count == 1) [[unlikely]]
      return;
    unrolled<N>(
        [&](int i) { line[i] = WeightedSum::next(line[i], at(rights, i), floats(right.weight)); });
  };
  slide_down(job, values, fold_line,
             [&](const Floats(&sums)[N], std::int64_t row)
                 WEFT_INLINE_LAMBDA { store_block<false>(to + row, block, sums); });
}

// Each cell has one or two taps.
[[gnu::flatten]] inline void slide_channels(const ChannelsJob& given) {
  const ChannelsJob job = given;  // A copy, which no store can alias.
  for_each_line(job.cell_count, job.channels,
                [&](std::int64_t at, const auto& for_blocks) WEFT_INLINE_LAMBDA {
                  for_blocks([&](auto& values, auto block) WEFT_INLINE_LAMBDA {
                    slide_block(job, job.cells[at], job.to + at * job.pitch, block, values);
                  });
                });
}

// A fetch's two terms, in registers. If it has only one, all lanes sit the second out.
struct TwoTerms {
  Ints index[2];
  Floats weight[2];

  WEFT_INLINE void read(const Fetch& fetch, const std::int32_t*& term) {
    unrolled<2>([&](int i) {
      index[i] = i < fetch.terms ? load<Ints>(term) : splat<Ints>(-1);
      weight[i] = i < fetch.terms ? load<Floats>(term + kFloatLanes) : -Floats{};
      if (i < fetch.terms) term += 2 * kFloatLanes;
    });
  }

  WEFT_INLINE Floats fold(const Lookup& stretch) const {
    return WeightedSum::next(WeightedSum::first(look_up<float>(stretch, index[0]), weight[0]),
                             look_up<float>(stretch, index[1]), weight[1]);
  }
};

template <int N>
WEFT_INLINE void slide_some_fetches(const FetchesJob& job, const Fetch* fetches,
                                    const std::int32_t*& term) {
  TwoTerms terms[N];
  const float* from[N];
  float* to[N];
  std::int64_t lanes[N];
  unrolled<N>([&](int i) {
    terms[i].read(fetches[i], term);
    from[i] = job.source + fetches[i].start;
    to[i] = job.to + fetches[i].lane;
    lanes[i] =
        job.lanes - fetches[i].lane < kFloatLanes ? job.lanes - fetches[i].lane : kFloatLanes;
  });
  const auto fold_line = [&](std::int64_t row, Floats(&line)[N]) WEFT_INLINE_LAMBDA {
    unrolled<N>([&](int i) { line[i] = terms[i].fold(load_lookup(from[i] + row, kLookupBytes)); });
  };
  Floats values[N];
  slide_down(job, values, fold_line,
             [&](const Floats(&sums)[N], std::int64_t row) WEFT_INLINE_LAMBDA {
               unrolled<N>([&](int i) { store_first(to[i] + row, sums[i], lanes[i]); });
             });
}

[[gnu::flatten]] inline void slide_fetches(const FetchesJob& given) {
  const FetchesJob job = given;
  const std::int32_t* term = job.columns.terms;
  const Fetch* fetch = job.columns.fetches;
  const Fetch* const end = fetch + job.columns.fetch_count;
  for (; end - fetch >= 2; fetch += 2) slide_some_fetches<2>(job, fetch, term);
  if (fetch != end) slide_some_fetches<1>(job, fetch, term);
}

}  // namespace weft::cpu::WEFT_ISA::resampling

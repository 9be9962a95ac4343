// The stages that read the source with channels as lanes.
#pragma once

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

template <class T, class Fold>
[[gnu::flatten]] void fold_channels(const ChannelsJob& given) {
  const ChannelsJob job = given;  // A copy, which no store can alias.
  for (std::int64_t at = 0; at < job.cell_count; ++at) {
    const Cell cell = job.cells[at];
    if (cell.count == 0) continue;
    for_each_block(job.channels, [&]<int N>(Floats(&folded)[N], Block<N> block) {
      fold_taps<Fold>(job.row_taps, job.row_tap_count, folded, [&](std::int64_t y, auto& across) {
        const T* const row = static_cast<const T*>(job.source) + y * job.row_stride + block.start;
        fold_taps<Fold>(
            job.taps + cell.first, cell.count, across, [&](std::int64_t x, auto& pixel) {
              const T* const from = row + x * job.pixel_stride;
              unrolled<N>([&](int i) {
                pixel[i] = centred<T>(load_some(from + block[i], block.count), job.zero_point);
              });
            });
      });
      store_block<false>(job.to + at * job.pitch, block, folded);
    });
  }
}

// Folds a block of a cell along x, in `Lines` source rows. They stay in registers while each
// output row mixes them.
template <bool kStreams, int Lines, int N>
WEFT_INLINE void fold_cell_lines(const ChannelsJob& job, const float* const (&rows)[Lines],
                                 Cell cell, float* to, Block<N> block, Floats (&folded)[N]) {
  Floats lines[Lines * N];
  fold_taps<WeightedSum>(
      job.taps + cell.first, cell.count, lines, [&](std::int64_t x, auto& pixels) {
        const std::int64_t start = x * job.pixel_stride + block.start;
        unrolled<Lines * N>(
            [&](int i) { pixels[i] = load_some(rows[i / N] + start + block[i % N], block.count); });
      });
  std::int64_t row = 0;
  do {
    const Tap* const taps = job.row_taps + row * Lines;
    unrolled<Lines * N>([&](int i) {
      const Floats weight = floats(taps[i / N].weight);
      folded[i % N] = i < N ? WeightedSum::first(lines[i], weight)
                            : WeightedSum::next(folded[i % N], lines[i], weight);
    });
    store_block<kStreams>(to + row * job.row_pitch, block, folded);
  } while (++row < job.row_count);
}

template <bool kStreams, int Lines>
[[gnu::flatten, gnu::noinline]] void fold_lines_of_cells(const ChannelsJob& given) {
  const ChannelsJob job = given;
  const float* rows[Lines];
  unrolled<Lines>([&](int i) {
    rows[i] = static_cast<const float*>(job.source) + job.row_taps[i].pixel * job.row_stride;
  });
  for_each_stored_line<kStreams>(job.cell_count, job.channels,
                                 [&](std::int64_t at, const auto& for_blocks) WEFT_INLINE_LAMBDA {
                                   const Cell cell = job.cells[at];
                                   if (cell.count == 0) return;
                                   for_blocks([&](auto& folded, auto block) WEFT_INLINE_LAMBDA {
                                     fold_cell_lines<kStreams>(
                                         job, rows, cell, job.to + at * job.pitch, block, folded);
                                   });
                                 });
}

template <bool kStreams>
void fold_channel_lines(const ChannelsJob& job) {
  job.row_tap_count == 1 ? fold_lines_of_cells<kStreams, 1>(job)
                         : fold_lines_of_cells<kStreams, 2>(job);
}

inline void fold_channel_lines(const ChannelsJob& job) {
  job.streams ? fold_channel_lines<kCanStream>(job) : fold_channel_lines<false>(job);
}

}  // namespace weft::cpu::WEFT_ISA::resampling

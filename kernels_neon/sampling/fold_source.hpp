// The stages that read the source.
#pragma once

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/lookup.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

// Folds one fetch of each row. The stretches are separate values, because GCC 12 keeps an array of
// NEON tables on the stack.
template <class T, class Fold, class... Stretch>
WEFT_INLINE void fold_fetch(const Fetch& fetch, const std::int32_t*& term, float zero_point,
                            float* tile, std::int64_t pitch, Stretch... stretches) {
  Floats folded[kRowsAtOnce];
  const auto take_term = [&](const auto& fold) {
    const auto index = load<Ints>(term);
    const auto weight = load<Floats>(term + kFloatLanes);
    int row = 0;
    (fold(folded[row++], centred<T>(look_up<T>(stretches, index), zero_point), weight), ...);
    term += 2 * kFloatLanes;
  };
  const std::int32_t* const end = term + fetch.terms * 2 * kFloatLanes;
  if (fetch.resumes) [[unlikely]] {
    unrolled<kRowsAtOnce>([&](int i) { folded[i] = load<Floats>(tile + i * pitch); });
  } else {
    take_term([](Floats& to, Floats value, Floats weight) { to = Fold::first(value, weight); });
  }
  while (term != end) {
    take_term([](Floats& to, Floats value, Floats weight) { to = Fold::next(to, value, weight); });
  }
  unrolled<kRowsAtOnce>([&](int i) { store(tile + i * pitch, folded[i]); });
}

template <class T, class Fold>
WEFT_INLINE void fold_rows_across(const AcrossJob& job, std::int64_t first_row,
                                  std::int64_t stretch_bytes) {
  const auto* const source = static_cast<const T*>(job.source);
  std::int64_t rows[2 * kRowsAtOnce];  // These, then the next.
  unrolled<2 * kRowsAtOnce>([&](int i) { rows[i] = job.rows[first_row + i]; });
  float* const tile = job.tile + first_row * job.pitch;
  const std::int32_t* term = job.columns.terms;
  const Fetch* const end = job.columns.fetches + job.columns.fetch_count;
  for (const Fetch* fetch = job.columns.fetches; fetch != end; ++fetch) {
    const T* const start = source + fetch->start;
    // A box's rows are too short for the processor to learn them as streams.
#pragma GCC unroll 4
    for (int i = 0; i < kRowsAtOnce; ++i) prefetch_lookup(start + rows[kRowsAtOnce + i]);
    const auto stretch = [&](int i) { return load_lookup(start + rows[i], stretch_bytes); };
    fold_fetch<T, Fold>(*fetch, term, job.zero_point, tile + fetch->lane, job.pitch, stretch(0),
                        stretch(1), stretch(2), stretch(3));
  }
}

template <class T, class Fold>
[[gnu::flatten]] void fold_across(const AcrossJob& given) {
  const AcrossJob job = given;  // A copy, which no store can alias.
  for (std::int64_t row = 0; row < job.row_count; row += kRowsAtOnce) {
    if (job.columns.stretch_bytes == kLookupBytes) {
      fold_rows_across<T, Fold>(job, row, kLookupBytes);
    } else {
      fold_rows_across<T, Fold>(job, row, job.columns.stretch_bytes);
    }
  }
}

// Folds one block of the channels of cell `at`.
template <class T, class Fold, int N>
WEFT_INLINE void fold_cell(const ChannelsJob& job, std::int64_t at, Block<N> block,
                           const Tap* row_taps, std::int64_t row_count, const Tap* taps,
                           std::int64_t count, Floats (&folded)[N]) {
  fold_taps<Fold>(row_taps, row_count, folded, [&](std::int64_t y, auto& across) {
    const T* const row = static_cast<const T*>(job.source) + y * job.row_stride + block.start;
    fold_taps<Fold>(taps, count, across, [&](std::int64_t x, auto& pixel) {
      const T* const from = row + x * job.pixel_stride;
      unrolled<N>([&](int i) {
        pixel[i] = centred<T>(load_floats(from + block[i], block.count), job.zero_point);
      });
    });
  });
  unrolled<N>([&](int i) {
    const std::int64_t lane = at * job.pitch + block.start + block[i];
    if (i * kVectorBytes % kLineBytes == 0) {
      __builtin_prefetch(bit_cast<const void*>(job.upcoming + lane * sizeof(float)));
    }
    store_first(job.to + lane, folded[i], block.count);
  });
}

// With more, going through the cells once per block scatters the stores. Measured on Zen 4.
inline constexpr std::int64_t kMostChannelsInRuns = 64;

// Folds cells for as long as they have two taps along each axis, and gives the one that ends the
// run. The cells are the inner loop, so that what a block needs stays in registers.
[[gnu::noinline, gnu::flatten]] inline std::int64_t fold_bilinear_cells(const ChannelsJob& given,
                                                                        std::int64_t first) {
  const ChannelsJob job = given;
  const Tap row_taps[] = {job.row_taps[0], job.row_taps[1]};
  std::int64_t end = first;
  while (end < job.cell_count && job.cells[end].count == 2) ++end;
  for_each_block(job.channels, [&]<int N>(Floats(&folded)[N], Block<N> block) {
    const Tap* taps = job.taps + job.cells[first].first;
    for (std::int64_t at = first; at < end; ++at, taps += 2) {
      fold_cell<float, WeightedSum>(job, at, block, row_taps, 2, taps, 2, folded);
    }
  });
  return end;
}

template <class T, class Fold>
[[gnu::flatten]] void fold_channels(const ChannelsJob& given) {
  const ChannelsJob job = given;
  for (std::int64_t at = 0; at < job.cell_count; ++at) {
    if (kSumsFloats<T, Fold> && job.channels <= kMostChannelsInRuns && job.row_tap_count == 2 &&
        job.cells[at].count == 2) {
      at = fold_bilinear_cells(given, at);
      if (at == job.cell_count) return;
    }
    const Cell cell = job.cells[at];
    if (cell.count == 0) continue;
    for_each_block(job.channels, [&]<int N>(Floats(&folded)[N], Block<N> block) {
      fold_cell<T, Fold>(job, at, block, job.row_taps, job.row_tap_count, job.taps + cell.first,
                         cell.count, folded);
    });
  }
}

}  // namespace weft::cpu::WEFT_ISA::resampling

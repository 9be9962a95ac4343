// The stages that read the source.
#pragma once

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/lookup.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

template <class T, class Fold>
WEFT_INLINE void fold_rows_across(const AcrossJob& job, std::int64_t first_row,
                                  std::int64_t stretch_bytes) {
  const T* rows[kRowsAtOnce];
  float* tile[kRowsAtOnce];
  unrolled<kRowsAtOnce>([&](int i) {
    rows[i] = static_cast<const T*>(job.source) + job.rows[first_row + i];
    tile[i] = job.tile + (first_row + i) * job.pitch;
  });
  const std::int32_t* term = job.columns.terms;
  const Fetch* const fetches_end = job.columns.fetches + job.columns.fetch_count;
  for (const Fetch* next = job.columns.fetches; next != fetches_end; ++next) {
    const Fetch fetch = *next;
    const std::int32_t* const terms_end = term + fetch.terms * 2 * kFloatLanes;
    Lookup stretches[kRowsAtOnce];
    Floats folded[kRowsAtOnce];
    const auto value = [&](int i) {
      return centred<T>(look_up<T>(stretches[i], load<Ints>(term)), job.zero_point);
    };
    const auto weight = [&] { return load<Floats>(term + kFloatLanes); };

    unrolled<kRowsAtOnce>(
        [&](int i) { stretches[i] = load_lookup(rows[i] + fetch.start, stretch_bytes); });
    if (fetch.resumes) [[unlikely]] {
      unrolled<kRowsAtOnce>([&](int i) { folded[i] = load<Floats>(tile[i] + fetch.lane); });
    } else {
      unrolled<kRowsAtOnce>([&](int i) { folded[i] = Fold::first(value(i), weight()); });
      term += 2 * kFloatLanes;
    }
    for (; term != terms_end; term += 2 * kFloatLanes) {
      unrolled<kRowsAtOnce>([&](int i) { folded[i] = Fold::next(folded[i], value(i), weight()); });
    }
    unrolled<kRowsAtOnce>([&](int i) { store(tile[i] + fetch.lane, folded[i]); });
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

template <class T, class Fold>
[[gnu::flatten]] void fold_channels(const ChannelsJob& given) {
  const ChannelsJob job = given;
  for (std::int64_t at = 0; at < job.cell_count; ++at) {
    const Cell cell = job.cells[at];
    if (cell.count == 0) continue;
    float* const to = job.to + at * job.pitch;
    for_each_block(job.channels, [&]<int N>(Floats(&folded)[N], std::int64_t channel,
                                            std::int64_t count) {
      fold_taps<Fold>(job.row_taps, job.row_tap_count, folded, [&](std::int64_t y, auto& across) {
        const T* const row = static_cast<const T*>(job.source) + y * job.row_stride + channel;
        fold_taps<Fold>(job.taps + cell.first, cell.count, across,
                        [&](std::int64_t x, auto& pixel) {
                          unrolled<N>([&](int i) {
                            const Floats codes =
                                load_floats(row + x * job.pixel_stride + i * kFloatLanes, count);
                            pixel[i] = centred<T>(codes, job.zero_point);
                          });
                        });
      });
      unrolled<N>([&](int i) { store_first(to + channel + i * kFloatLanes, folded[i], count); });
    });
  }
}

}  // namespace weft::cpu::WEFT_ISA::resampling

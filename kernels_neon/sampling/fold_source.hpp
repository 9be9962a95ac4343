// The stage that reads the source with cells as lanes.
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
  const auto take_term = [&](const auto& fold) WEFT_INLINE_LAMBDA {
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

}  // namespace weft::cpu::WEFT_ISA::resampling

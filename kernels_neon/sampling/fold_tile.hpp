// The stages that read tiles.
#pragma once

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/permute.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

// Applies `sampling::Level` to a block.
template <int N>
WEFT_INLINE void apply_levels(const DownJob& job, Block<N> block, float row_coverage,
                              Floats (&values)[N]) {
  const Levels& levels = job.levels;
  const auto at = [&](const float* array, int i) {
    return load<Floats>(array + block.start + block[i]);
  };
  if (levels.mean != nullptr && levels.per_lane) {
    unrolled<N>([&](int i) { values[i] = (values[i] - at(levels.mean, i)) * at(levels.gain, i); });
  } else if (levels.mean != nullptr) {
    unrolled<N>([&](int i) { values[i] = (values[i] - *levels.mean) * *levels.gain; });
  }
  if (levels.fill == nullptr || (row_coverage == 1 && job.coverage == nullptr)) return;
  unrolled<N>([&](int i) {
    const Floats fill = levels.per_lane ? at(levels.fill, i) : floats(*levels.fill);
    const Floats coverage = (job.coverage ? at(job.coverage, i) : floats(1)) * row_coverage;
    const Floats partly = coverage > 0 ? fill + (values[i] - fill) * coverage : fill;
    values[i] = coverage < 1 ? partly : values[i];
  });
}

template <class T>
WEFT_INLINE Floats encoded(Floats values, float zero_point) {
  const auto is_number = values == values;  // NOLINT(misc-redundant-expression): false for NaN.
  if constexpr (std::is_integral_v<T>) return (is_number ? round(values) : Floats{}) + zero_point;
  return values;
}

template <class Fold, int N>
WEFT_INLINE void fold_lines(const DownJob& job, const Tap* taps, std::int64_t count, Block<N> block,
                            Floats (&values)[N]) {
  fold_taps<Fold>(taps, count, values, [&](std::int64_t y, auto& line) {
    const float* const from = job.tile + y * job.pitch + block.start;
    unrolled<N>([&](int i) { line[i] = load<Floats>(from + block[i]); });
  });
}

template <class T, class Fold>
WEFT_INLINE void fold_row_down(const DownJob& job, const Tap* taps, std::int64_t count,
                               float coverage, T* to) {
  const bool has_levels = job.levels.mean != nullptr || job.coverage != nullptr || coverage < 1;
  for_each_block(job.lanes, [&]<int N>(Floats(&values)[N], Block<N> block) {
    if (count > 0) {
      fold_lines<Fold>(job, taps, count, block, values);
    } else {
      unrolled<N>([&](int i) { values[i] = Floats{}; });
    }
    if (has_levels) apply_levels(job, block, coverage, values);
    unrolled<N>([&](int i) {
      store_floats(to + block.start + block[i], encoded<T>(values[i], job.zero_point), block.count);
    });
  });
}

template <bool kStreams, int Count, class ForBlocks>
WEFT_INLINE void fold_plain_row(const DownJob& job, const Tap* given, float* to,
                                const ForBlocks& for_blocks) {
  Tap taps[Count];  // These stay in registers.
  unrolled<Count>([&](int i) { taps[i] = given[i]; });
  for_blocks([&]<int N>(Floats(&values)[N], Block<N> block) WEFT_INLINE_LAMBDA {
    fold_lines<WeightedSum>(job, taps, Count, block, values);
    store_block<kStreams>(to, block, values);
  });
}

// Folds rows for as long as they are whole and have one or two taps, and gives the one that ends
// the run.
template <bool kStreams>
[[gnu::noinline, gnu::flatten]] std::int64_t fold_plain_rows_down(const DownJob& given,
                                                                  std::int64_t first) {
  const DownJob job = given;
  const Cell* const cells = job.cells + first;
  float* const to = static_cast<float*>(job.to) + first * job.to_pitch;
  std::int64_t count = 0;
  while (first + count < job.cell_count && cells[count].count <= 2 && cells[count].coverage == 1)
    ++count;
  for_each_stored_line<kStreams>(
      count, job.lanes, [&](std::int64_t row, const auto& for_blocks) WEFT_INLINE_LAMBDA {
        const Tap* const taps = job.taps + cells[row].first;
        float* const line = to + row * job.to_pitch;
        cells[row].count == 1 ? fold_plain_row<kStreams, 1>(job, taps, line, for_blocks)
                              : fold_plain_row<kStreams, 2>(job, taps, line, for_blocks);
      });
  return first + count;
}

template <class T, class Fold>
[[gnu::flatten]] void fold_down(const DownJob& given) {
  const DownJob job = given;  // A copy, which no store can alias.
  for (std::int64_t row = 0; row < job.cell_count; ++row) {
    if (kSumsFloats<T, Fold> && job.levels.mean == nullptr && job.coverage == nullptr) {
      row = job.streams ? fold_plain_rows_down<kCanStream>(given, row)
                        : fold_plain_rows_down<false>(given, row);
      if (row == job.cell_count) return;
    }
    const Cell cell = job.cells[row];
    const Tap* const taps = job.taps + cell.first;
    T* const to = static_cast<T*>(job.to) + row * job.to_pitch;
    if (std::is_same_v<Fold, WeightedSum> && cell.count == 2) {
      const Tap bilinear[] = {taps[0], taps[1]};  // These stay in registers.
      fold_row_down<T, Fold>(job, bilinear, 2, cell.coverage, to);
    } else {
      fold_row_down<T, Fold>(job, taps, cell.count, cell.coverage, to);
    }
  }
}

// The two permutations that make vector `Part` of a[0], b[0], c[0], a[1] and so on.
template <int Part>
struct FromFirstTwo {
  static constexpr int of(int lane) {
    const int at = Part * kFloatLanes + lane;
    return at / 3 + (at % 3 == 1 ? kFloatLanes : 0);
  }
};

template <int Part>
struct WithThird {
  static constexpr int of(int lane) {
    const int at = Part * kFloatLanes + lane;
    return at % 3 == 2 ? at / 3 + kFloatLanes : lane;
  }
};

template <int Part>
WEFT_INLINE Floats interleaved(Floats a, Floats b, Floats c) {
  return permute<WithThird<Part>>(permute<FromFirstTwo<Part>>(a, b), c);
}

inline void convert_color(const ColorJob& given) {
  const ColorJob job = given;
  const auto in_range = [](Floats value) { return clamp(value, floats(0), floats(255)); };
  for (std::int64_t at = 0; at < job.count; at += kFloatLanes) {
    const Floats luma = load<Floats>(job.tiles[0] + at) * job.matrix.luma;
    const auto p = load<Floats>(job.tiles[1] + at);
    const auto q = load<Floats>(job.tiles[2] + at);
    const Floats first = in_range(luma + q * job.matrix.first_q);
    const Floats middle = in_range(luma + p * job.matrix.middle_p + q * job.matrix.middle_q);
    const Floats last = in_range(luma + p * job.matrix.last_p);
    if (job.interleaved == nullptr) {
      store(job.tiles[0] + at, first);
      store(job.tiles[1] + at, middle);
      store(job.tiles[2] + at, last);
    } else {
      float* const to = job.interleaved + 3 * at;
      store(to, interleaved<0>(first, middle, last));
      store(to + kFloatLanes, interleaved<1>(first, middle, last));
      store(to + 2 * kFloatLanes, interleaved<2>(first, middle, last));
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA::resampling

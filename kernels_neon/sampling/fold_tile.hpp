// The stages that read tiles.
#pragma once

#include <utility>

#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA::resampling {

// Applies `sampling::Level` to the `N` vectors from `lane` on.
template <int N>
WEFT_INLINE void apply_levels(const DownJob& job, std::int64_t lane, float row_coverage,
                              Floats (&values)[N]) {
  const Levels& levels = job.levels;
  const auto at = [&](const float* array, int i) {
    return load<Floats>(array + lane + i * kFloatLanes);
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

template <class T, class Fold>
[[gnu::flatten]] void fold_down(const DownJob& given) {
  const DownJob job = given;  // A copy, which no store can alias.
  for (std::int64_t row = 0; row < job.cell_count; ++row) {
    const Cell cell = job.cells[row];
    T* const to = static_cast<T*>(job.to) + row * job.to_pitch;
    for_each_block(job.lanes, [&]<int N>(Floats(&values)[N], std::int64_t lane,
                                         std::int64_t count) {
      if (cell.count > 0) {
        fold_taps<Fold>(job.taps + cell.first, cell.count, values, [&](std::int64_t y, auto& line) {
          const float* const from = job.tile + y * job.pitch + lane;
          unrolled<N>([&](int i) { line[i] = load<Floats>(from + i * kFloatLanes); });
        });
      } else {
        unrolled<N>([&](int i) { values[i] = Floats{}; });
      }
      apply_levels(job, lane, cell.coverage, values);
      unrolled<N>([&](int i) {
        store_floats(to + lane + i * kFloatLanes, encoded<T>(values[i], job.zero_point), count);
      });
    });
  }
}

// Vector `Part` of the three that hold a[0], b[0], c[0], a[1] and so on.
template <int Part, int... Lane>
WEFT_INLINE Floats interleaved(Floats a, Floats b, Floats c, std::integer_sequence<int, Lane...>) {
  constexpr int kFirst = Part * kFloatLanes;
  const Floats pairs =
      __builtin_shufflevector(a, b, (kFirst + Lane) / 3 + (kFirst + Lane) % 3 % 2 * kFloatLanes...);
  return __builtin_shufflevector(
      pairs, c, ((kFirst + Lane) % 3 == 2 ? (kFirst + Lane) / 3 + kFloatLanes : Lane)...);
}

inline void convert_color(const ColorJob& given) {
  const ColorJob job = given;
  const auto colour = [](Floats value) { return clamp(value, floats(0), floats(255)); };
  constexpr std::make_integer_sequence<int, kFloatLanes> kLanes;
  for (std::int64_t at = 0; at < job.count; at += kFloatLanes) {
    const Floats luma = load<Floats>(job.tiles[0] + at) * job.matrix.luma;
    const auto p = load<Floats>(job.tiles[1] + at);
    const auto q = load<Floats>(job.tiles[2] + at);
    const Floats first = colour(luma + q * job.matrix.first_q);
    const Floats middle = colour(luma + p * job.matrix.middle_p + q * job.matrix.middle_q);
    const Floats last = colour(luma + p * job.matrix.last_p);
    if (job.interleaved == nullptr) {
      store(job.tiles[0] + at, first);
      store(job.tiles[1] + at, middle);
      store(job.tiles[2] + at, last);
    } else {
      float* const to = job.interleaved + 3 * at;
      store(to, interleaved<0>(first, middle, last, kLanes));
      store(to + kFloatLanes, interleaved<1>(first, middle, last, kLanes));
      store(to + 2 * kFloatLanes, interleaved<2>(first, middle, last, kLanes));
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA::resampling

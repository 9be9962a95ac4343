// Slices that lie along rows.
#pragma once

#include "kernels_neon/normalize/norm_kernels.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/masked_load.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

// The floats that are measured, and then written, while they stay in the first-level cache.
inline constexpr std::int64_t kStretch = 2048;

WEFT_INLINE std::int64_t lesser(std::int64_t a, std::int64_t b) { return a < b ? a : b; }

WEFT_INLINE Floats factor_of(const NormJob& job, Floats squares) {
  return 1 / at_least(sqrt(squares * job.weight + job.epsilon), floats(job.least));
}

// `add(sum, x)` over `count` floats, one at least. Lanes past the end hold `neutral`.
WEFT_INLINE float row_sum(const float* from, std::int64_t count, float neutral, const auto& add) {
  Floats sums[4] = {};
  std::int64_t at = 0;
  for (; at + 4 * kFloatLanes <= count; at += 4 * kFloatLanes) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) sums[i] = add(sums[i], load_floats(from + at + i * kFloatLanes));
  }
  for (; at + kFloatLanes <= count; at += kFloatLanes)
    sums[0] = add(sums[0], load_floats(from + at));
  if (at < count) {
    const auto present = kLaneNumbers<Ints> < static_cast<int>(count - at);
    sums[1] = add(sums[1], present ? load_some(from + at, count - at) : floats(neutral));
  }
  return fold_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]),
                    [](Floats a, Floats b) { return a + b; });
}

// A lane for each row.
struct RowMoments {
  float centres[kFloatLanes];
  float squares[kFloatLanes];
};

// The first `count` floats of each row. A pass covers all rows, so none waits for its own sum.
WEFT_INLINE void measure_stretches(const NormJob& job, const float* from, std::int64_t rows,
                                   std::int64_t count, RowMoments& moments) {
  for (std::int64_t row = 0; row < rows && job.centred; ++row) {
    const auto add = [](Floats sum, Floats x) { return sum + x; };
    moments.centres[row] =
        row_sum(from + row * job.length, count, 0, add) / static_cast<float>(count);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const float centre = moments.centres[row];
    const auto add = [centre](Floats sum, Floats x) { return fma(x - centre, x - centre, sum); };
    moments.squares[row] = row_sum(from + row * job.length, count, centre, add);
  }
}

// Several rows only if each is a single stretch.
WEFT_INLINE RowMoments measure_rows(const NormJob& job, const float* from, std::int64_t rows) {
  RowMoments moments = {};
  double centre = 0;
  double squares = 0;
  for (std::int64_t done = 0; done < job.length; done += kStretch) {
    const std::int64_t count = lesser(kStretch, job.length - done);
    measure_stretches(job, from + done, rows, count, moments);
    if (count == job.length) return moments;
    const double share = static_cast<double>(count) / static_cast<double>(done + count);
    const double step = moments.centres[0] - centre;
    centre += step * share;
    squares += moments.squares[0] + step * step * share * static_cast<double>(done);
  }
  moments.centres[0] = static_cast<float>(centre);
  moments.squares[0] = static_cast<float>(squares);
  return moments;
}

// Where the next element finds its parameters.
struct ParameterCursor {
  std::int64_t index;
  std::int64_t left;  // Elements that still take it.
};

// Writes the row at `offset`, in runs over which the parameters stay, or advance with each element.
WEFT_INLINE void apply_to_row(const NormJob& job, std::int64_t offset, float centre, float factor,
                              ParameterCursor& cursor) {
  const bool advancing = job.repeat == 1 && job.scale != nullptr;
  for (const std::int64_t end = offset + job.length; offset < end;) {
    const std::int64_t run =
        lesser(end - offset, advancing ? job.period - cursor.index : cursor.left);
    const float* const from = job.from + offset;
    float* const to = job.to + offset;
    const float* const scale = job.scale != nullptr ? job.scale + cursor.index : nullptr;
    const float* const bias = job.bias != nullptr ? job.bias + cursor.index : nullptr;
    if (advancing) {
      for_each_vector(run, [=](std::int64_t at, auto count) {
        const Floats shift = bias != nullptr ? load_some(bias + at, count) : Floats{};
        const Floats unit = (load_some(from + at, count) - centre) * factor;
        store_floats(to + at, fma(unit, load_some(scale + at, count), shift), count);
      });
      cursor.index += run;
    } else {
      const Floats gain = floats(scale != nullptr ? factor * *scale : factor);
      const Floats shift = floats(bias != nullptr ? *bias : 0);
      for_each_vector(run, [=](std::int64_t at, auto count) {
        store_floats(to + at, fma(load_some(from + at, count) - centre, gain, shift), count);
      });
      cursor.left -= run;
      if (cursor.left == 0) cursor = {cursor.index + 1, job.repeat};
    }
    if (cursor.index == job.period) cursor.index = 0;
    offset += run;
  }
}

inline void normalize_rows(const NormJob& given, std::int64_t first, std::int64_t count) {
  const NormJob job = given;
  const std::int64_t together =
      lesser(job.length < kStretch ? kStretch / job.length : 1, kFloatLanes);
  const std::int64_t start = first * job.length;
  ParameterCursor cursor{start / job.repeat % job.period, job.repeat - start % job.repeat};
  for (std::int64_t row = first; row < first + count; row += together) {
    const std::int64_t rows = lesser(together, first + count - row);
    RowMoments moments = measure_rows(job, job.from + row * job.length, rows);
    float* const factors = moments.squares;
    store(factors, factor_of(job, load_floats(moments.squares)));
    for (std::int64_t i = 0; i < rows; ++i) {
      apply_to_row(job, (row + i) * job.length, moments.centres[i], factors[i], cursor);
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA

// Normalisation of float32 slices. Sums of squares are always taken about the mean of a stretch
// that is still in cache, and stretches are then merged, so a large mean costs no accuracy.
#pragma once

#include <cstdint>

namespace weft::cpu {

// As `NormLayout` and `NormFormula` describe it.
struct NormJob {
  const float* from;
  float* to;
  const float* scale;  // Null for none.
  const float* bias;   // Null for none.
  std::int64_t length;
  std::int64_t inner;
  std::int64_t width;
  std::int64_t repeat;
  std::int64_t period;
  bool centred;
  float weight;
  float epsilon;
  float least;
};

// Slices that lie down columns are taken in bands of this many rows.
inline constexpr std::int64_t kBandRows = 32;

// Some adjacent columns of one band.
struct NormTile {
  std::int64_t first_row;  // Counted through the whole tensor.
  std::int64_t rows;
  std::int64_t first_column;
  std::int64_t columns;
};

struct NormKernels {
  // Where `inner` is 1.
  void (*normalize_rows)(const NormJob& job, std::int64_t first, std::int64_t count);

  // The others take three steps. `moments` are [2, inner]: centres, then sums of squares.
  void (*measure_tile)(const NormJob& job, const NormTile& tile, float* moments);
  // From the moments of all bands of one outer index, to [3, inner]: centres, factors and shifts.
  void (*merge_bands)(const NormJob& job, const float* moments, float* terms);
  void (*apply_to_tile)(const NormJob& job, const NormTile& tile, const float* terms);
};

}  // namespace weft::cpu

// Sums the patches that cover a run of pixels within one row of an image. Channels are adjacent.
#pragma once

#include <cstdint>

namespace weft::cpu {

struct OverlapRow {
  const float* const* lines;  // The patches, at each offset of the row and its plane.
  std::int64_t line_count;
  const std::int64_t* starts;  // Those of the run's columns, as in `Coverage`.
  const std::int64_t* offsets;
  const float* bias;  // Null for none.
  float* to;
  std::int64_t pixels;
  std::int64_t channels;
};

struct OverlapKernels {
  void (*sum_row)(const OverlapRow& row);
};

}  // namespace weft::cpu

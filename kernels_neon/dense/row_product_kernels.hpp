#pragma once

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// One row times a matrix whose columns are adjacent.
struct RowProduct {
  static constexpr std::int64_t kStreamColumns = 1024;  // Fewer are read less quickly.
  static constexpr std::int64_t kMostColumns = 2 * kStreamColumns;

  const float* row;
  std::int64_t depth;
  const float* weights;
  std::int64_t weight_stride;
  std::int64_t columns;
  bool skips_zeros;  // Leaves unread the weights that meet a zero; right only if all are finite.
  Destination to;
};

struct RowProductKernels {
  void (*multiply)(const RowProduct& product);
  // The same without prefetch instructions, where that has been shown to pay.
  void (*multiply_unaided)(const RowProduct& product);
};

}  // namespace weft::cpu

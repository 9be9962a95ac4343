// Matrix products that skip the zeros of their rows, as a ReLU leaves them.
//
// A tile is one row by several panels. Each of the row's other values meets one row of their
// weights, straight from the first-level cache, so the depth is taken in chunks whose weights fit
// there. Terms are added in the order of a plain product, which finite weights make the same sums.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// Says which steps of a chunk are not zero, from the lowest bit on.
using StepMask = std::uint64_t;

struct RowSurvey {
  const float* const* rows;
  std::int64_t row_count;
  const Segment* chunks;
  std::int64_t chunk_count;
  StepMask* masks;  // [chunk][row]
  // For balanced weights, the rows are first multiplied by a factor per step, into `copies`.
  const float* factors = nullptr;
  float* const* copies = nullptr;
};

// One pass of some rows times some adjacent panels. All but the last are two vectors wide.
struct SparseProduct {
  RowSurvey left;
  Range chunks;
  std::int64_t first_step;
  const float* panels;
  std::int64_t panel_floats;
  std::int64_t columns;
  float* sums;   // Room for the rows' sums between chunks, in whole vectors.
  bool resumes;  // As in a `PanelProduct`.
  Destination to;
  const float* notes;  // Those of a paired product on the first panel, if the weights are balanced.
};

// Empty for an instruction set on which they have not been shown to pay.
struct SparseKernels {
  static constexpr std::int64_t kMostSteps = 64;  // Of a chunk.
  static constexpr int kFewestVectors = 6;
  static constexpr int kMostVectors = 14;

  // Writes the masks, and counts their bits.
  std::int64_t (*survey)(const RowSurvey& rows);
  void (*multiply)(const SparseProduct& product);
  bool (*all_finite)(const float* values, std::int64_t count);  // Whole vectors.
};

}  // namespace weft::cpu

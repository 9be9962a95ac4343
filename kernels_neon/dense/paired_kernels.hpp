// Matrix products with a third fewer multiplications, for cores whose adders would stand idle.
//
// Winograd's inner product (1968) gets two terms from one multiplication and two additions:
//
//   x0 w0 + x1 w1 = (x0 + w1)(x1 + w0) - x0 x1 - w0 w1
//
// The last two terms are summed once per row and once per column. Taking two steps in three this
// way loads the multipliers and the adders equally; AVX2 has the loads for only two in four.
//
// That rounds well only if x and w are of one size, so both are first balanced by powers of two:
// each step along the depth moves a factor from the weights to the rows, and then each row and each
// column is scaled to about 1. Even so a result rounds with the size of its whole row, which a
// large value would spoil for a column that ignores it. So a tile multiplies plainly unless each of
// its rows is spread over twice as many steps as any of its columns ignores.
#pragma once

#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// What is known of a balanced row or column.
enum Note : std::uint8_t {
  kExcess,     // Minus the sum of its own pairs' products.
  kScale,      // By which it was divided.
  kIgnorable,  // The steps that a column ignores, or of a row may be ignored.
  kNoteCount,
};

// Rows are balanced in groups. None takes more room than an odd number of cache lines, which hold
// the most steps and its notes; see balanced_layout.hpp.
inline constexpr std::int64_t kBalancedGroup = 4;
inline constexpr std::int64_t kWovenSteps = 16;  // A cache line.
inline constexpr std::int64_t kMostPairedDepth = 512;
inline constexpr std::int64_t kBalancedRowFloats = kMostPairedDepth + 16;

struct RowBalancing {
  const float* const* rows;
  std::int64_t row_count;
  const Segment* segments;
  std::int64_t segment_count;
  std::int64_t depth;
  const float* factors;  // One per step.
  float* to;
  bool may_pair = true;
};

struct PanelBalancing {
  float* panel;  // [depth][width]
  std::int64_t depth;
  std::int64_t width;
  const float* factors;
  float* notes;  // [note][width]
};

// Empty for an instruction set whose cores have no adders to spare.
struct PairedKernels {
  // Its rows are balanced, and the first pointer is to their room.
  GemmKernels product;
  // The same, with each scalar broadcast once for a panel of two vectors, or of three.
  GemmKernels sharing;
  GemmKernels wide_sharing;
  std::int64_t (*balanced_floats)(std::int64_t rows, std::int64_t depth);
  void (*balance_rows)(const RowBalancing& rows);
  void (*balance_panel)(const PanelBalancing& panel);
};

}  // namespace weft::cpu

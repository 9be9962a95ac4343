// The kernels of the reduction engine. They reduce one block of the input to an array of totals,
// combine such arrays, and finish them into results. Sizes and strides are in elements.
//
// They work in whole vectors, so an array of totals needs `kTotalsSlack` bytes after it.
#pragma once

#include "compute/reduce/log_product.hpp"
#include "compute/reduce/recipe.hpp"

namespace weft::cpu {

// The most terms that one lane takes in one block. It bounds the rounding error of a float32 sum.
// Columns of other types take more: see `Reducer::depth`.
inline constexpr std::int64_t kBlockDepth = 128;

// Vectors that are accumulated side by side, to hide the latency of each.
inline constexpr int kChains = 4;

inline constexpr std::int64_t kLongestTransposedRow = 3;  // In vectors.

inline constexpr std::int64_t kWidestVectorBytes = 64;
inline constexpr std::int64_t kTotalsSlack = 8 * kWidestVectorBytes;

// What `rows` needs for each of its totals, as room to work in.
inline constexpr std::int64_t kBytesPerRowTotal = kWidestVectorBytes / kChains;

struct ReduceParameters {
  reduce::Recipe recipe;
  const reduce::LogTable* logs;  // Only if the recipe multiplies logs.
};

// The most bytes that are read to fill one vector.
inline constexpr std::int64_t kLoadReach = 2 * kWidestVectorBytes;

// Lets a kernel load a whole vector at any element, and ignore the lanes that it does not want.
// Those may lie in the input's gaps, but never past its end.
struct InputEnd {
  std::uintptr_t last_load = UINTPTR_MAX;  // The address of the input's last `kLoadReach` bytes.
  const std::byte* copy = nullptr;         // Those bytes, followed by as many more.
};

// `count` matrices, each of `length` terms for each of `width` adjacent totals.
struct ReduceBlock {
  const void* data = nullptr;
  std::int64_t count = 1;
  std::int64_t pitch = 0;  // Between matrices.
  std::int64_t width = 1;
  std::int64_t beyond = 0;  // The columns after these, in other blocks.
  std::int64_t length = 0;
  std::int64_t stride = 1;  // Between terms.
  std::int64_t first = 0;   // Term `i` has the index `first + (i << index_shift)`.
  int index_shift = 0;
  int result_bytes = 0;  // If not 0, the sweep writes exactly `count` results instead of totals.
  InputEnd end = {};
  bool streamed = false;       // Whether `columns` reads as many rows as it can in long streams.
  std::int64_t band_rows = 1;  // How many of the others it reads side by side.
  std::int64_t prefetch = 0;   // How many bytes ahead, if at all.
  void* states = nullptr;  // Where it keeps a state for each column meanwhile; aligned, with slack.
};

// `count` matrices of totals, each combined from `length` rows of `width` into one.
struct ReduceMerge {
  const void* totals = nullptr;
  std::int64_t count = 1;
  std::int64_t pitch = 0;
  std::int64_t width = 0;
  std::int64_t length = 0;
  std::int64_t stride = 0;
  std::int64_t index_stride = 0;  // Added to the indices of each row, times its number.
};

// The kernels for one recipe.
struct Reducer {
  using Sweep = void (*)(const ReduceParameters&, const ReduceBlock&, void* totals);

  int step;  // Elements per vector.
  int element_bytes;
  int state_bytes;  // For each column.
  int total_bytes;
  int longest_row;
  int depth;
  bool exact;          // Whether the results are the same however the terms are grouped.
  int streams;         // The rows that `columns` streams side by side,
  bool streams_apart;  // and whether they lie far apart, or are adjacent.
  bool ordered;        // Whether a result depends on where its terms lie.

  // For a width and stride of 1, and a length of at most `longest_row`.
  Sweep rows;
  // The same for many rows of at most `kLongestTransposedRow`, with a positive pitch; may be null.
  Sweep transposed_rows;
  bool transposing_finishes;  // Whether that can write results.
  // For a length of at most `depth`.
  Sweep columns;
  // A single matrix may be merged onto its own first row.
  void (*merge)(const ReduceMerge&, void* totals);
  // Writes exactly `count` adjacent results.
  void (*finish)(const ReduceParameters&, const void* totals, std::int64_t count, void* results);
};

struct ReduceKernels {
  Reducer (*reducer_for)(const reduce::Recipe&);
};

}  // namespace weft::cpu

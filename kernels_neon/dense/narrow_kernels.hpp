// Matrix products whose words hold several elements; see gemm_kernels.hpp.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// Some pixels of the input, on their way to becoming rows.
template <class T>
struct Conversion {
  const T* from;
  std::int64_t pixels;
  std::int64_t pixel_stride;
  std::int64_t channels;
  std::int64_t channel_stride;
  void* to;
  std::int64_t entry;  // Elements from pixel to pixel there. Zeros follow the channels.
  Centring centring;   // Of codes. Rows of bytes are only flipped.
};

// The instruction that multiplies, and how it wants its operands.
struct DotStep {
  const char* name;
  std::int64_t element_bytes;
  std::int64_t elements;             // Of a row, at once.
  std::int64_t adjacent = elements;  // Of one column of a panel.
  bool has_unsigned_rows = false;
  bool has_unsigned_weights = false;
  bool splits_words = false;  // A vector of a panel has all its first elements, then the second.
};

// Copies rows of codes, each to one segment and a list; see split_gemm_kernels.cpp.
struct RowSplitting {
  const float** rows;  // They then point at the copies.
  std::int64_t row_count;
  const Segment* segments;
  std::int64_t segment_count;
  std::int64_t depth;
  Code flip;            // Gives them the dot step's sign.
  const float* limits;  // See `lower_limits`.
  float* to;
  std::int64_t columns;  // Of the weights.
};

inline constexpr std::int64_t kSplitLimitRows = 2;
inline constexpr std::int64_t kSplitNoteWords = 2;
inline constexpr std::int64_t kSplitWordsPerStep = 3;

// Before a row: its notes, and room to list every step of two words.
[[gnu::always_inline]] constexpr std::int64_t split_list_words(std::int64_t depth) {
  return round_up(kSplitNoteWords + depth / 2 * kSplitWordsPerStep, 8);
}

// From row to row. After the last, a whole vector more may be written.
[[gnu::always_inline]] constexpr std::int64_t split_row_words(std::int64_t depth) {
  return split_list_words(depth) + round_up(depth, 8);
}

// All are null unless the product takes split rows.
struct SplittingKernels {
  // Gives false if too many steps are too large. The copies are then int16, and twice as deep.
  bool (*split)(const RowSplitting& rows) = nullptr;
  // Makes the panel for such rows.
  void (*widen)(const float* panel, std::int64_t words, float* to) = nullptr;
  // Lowers `limits`, int32 of [kSplitLimitRows][depth], to what the panel's weights allow.
  void (*lower_limits)(const float* panel, std::int64_t depth, std::int64_t width,
                       float* limits) = nullptr;
};

template <class T>
struct NarrowKernels {
  DotStep dot;
  GemmKernelsOf<T> gemm;
  void (*convert)(const Conversion<T>& conversion);
  GemmKernelsOf<T> one_row = {};  // For codes: wider panels, for a product of a single row.
  SplittingKernels splitting = {};
};

// For codes that mostly lie near the least one, or near the middle one. Both are empty where the
// instruction set has no use for that.
struct SplitKernels {
  NarrowKernels<Code> near_least;
  NarrowKernels<Code> near_middle;
};

// For several rows, and weights of `kLargestWeight` at most in size. Empty except with AVX2.
struct LightKernels {
  static constexpr int kLargestWeight = 64;

  NarrowKernels<Code> product;
};

// For few columns; see halves_gemm_kernels.cpp.
struct HalvesKernels {
  NarrowKernels<Code> product;
  std::int64_t most_columns;
};

}  // namespace weft::cpu

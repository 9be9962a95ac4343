// The matrix product under every dense operator.
//
// The right factor, the weights, is packed in panels: a few vectors of columns, row after row. The
// left factor is read in place, through a pointer per row and a list of segments that all rows
// share. That describes a matrix, the windows of a convolution and a Winograd position alike.
//
// Rows and panels are made of 32-bit words, declared as floats. A narrower type has several steps
// along the depth in each word, and one instruction multiplies them all and adds them up.
#pragma once

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// A run of adjacent words of a row, at `offset` from the row's pointer.
struct Segment {
  std::int64_t offset;
  std::int64_t length;
};

struct Stretch {
  const void* first;
  std::int64_t floats;
};

// Some rows times one panel.
template <class T>
struct PanelProductOf {
  const float* const* rows;
  std::int64_t row_count;
  const Segment* segments;
  std::int64_t segment_count;
  std::int64_t depth;  // The segments' total length.
  const float* panel;  // [depth][columns, rounded up to whole vectors]
  std::int64_t columns;
  // For a paired product, those on the panel and then on the next one. For codes, an int32 per
  // column that its sums start from.
  const float* notes;
  // Fetched into the cache meanwhile, as far as there is time; the first faster.
  Stretch upcoming[2];
  // Sums from zero, which rounds least, and then adds what the destination holds, and any bias.
  bool resumes;
  DestinationOf<T> to;
  // For codes, the segments may leave out words of the depth: before the first, and after each.
  std::int64_t skipped_first = 0;
  std::int64_t skipped_between = 0;
};
using PanelProduct = PanelProductOf<float>;

// A tile of rows at least, times some adjacent panels of the greatest width. For codes, each panel
// ends with its notes.
template <class T>
struct SweepOf {
  const float* const* rows;
  std::int64_t row_count;
  const float* panels;
  std::int64_t columns;
  DestinationOf<T> to;
  // Rows that are fetched meanwhile, as much of each as a row of results takes.
  const T* upcoming;
  std::int64_t upcoming_stride;
  // Within a row, where each run of words starts; or without `has_whole_runs`, each step.
  const std::int64_t* offsets = nullptr;
  std::int64_t offset_count = 0;   // For one panel.
  std::int64_t offsets_apart = 0;  // From panel to panel; zero if all meet the same words.
  bool has_whole_runs = false;
  std::int64_t depth = 0;
};

template <class T>
struct GemmKernelsOf {
  std::int64_t lanes;
  std::int64_t tile_rows;
  std::int64_t tile_columns;  // The widest panel that `multiply` takes.
  void (*multiply)(const PanelProductOf<T>& product);
  void (*sweep)(const SweepOf<T>& product) = nullptr;  // Gives the same bits.
  // The fewest words that `sweep` takes at once, and the most.
  std::int64_t step = 1;
  std::int64_t run = 1;
  bool has_long_steps = false;  // So long that taking them one by one costs little.
};
using GemmKernels = GemmKernelsOf<float>;

}  // namespace weft::cpu

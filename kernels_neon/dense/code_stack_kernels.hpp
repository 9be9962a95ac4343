// Depthwise convolution by a dot step of bytes. A stack is a word of four codes that lie one below
// the other in the image, so one instruction takes four taps of a filter's column. Neighbouring
// lines of the output share their stacks, and have their weights moved down within the words.
//
// A stack may also be a pair of int16. Those only slide, one line of the output at a time, and the
// filter's last line has its pairs side by side: (0, a) in column 0, (b, c) in column 2, and so on.
#pragma once

#include "kernels_neon/dense/depthwise_kernels.hpp"

namespace weft::cpu {

// Some pixels of the output lines that share their stacks, with all channels.
struct StackedBand {
  const Code* image;  // Channels are adjacent.
  Code flip;          // Gives its codes the dot step's sign.
  Code padding;       // Before that.
  SlidingAxis lines;  // Neither axis is dilated.
  SlidingAxis pixels;
  std::int64_t stacks;  // In a column of the input.
  // Each panel has an int32 per filter that its sums start from, and then
  // [line][column][stack][filter], with the filters rounded up to whole vectors.
  const float* panels;
  std::int64_t panel_stride;
  std::int64_t filters;
  CodeDestination to;
  std::int64_t line_pixels;  // The rows of `to` from one line to the next.
  // For one panel's stacks under whole tiles. If they slide, it holds a line of padding instead.
  float* scratch;
};

// Under some square filters, stacks can slide along the lines in registers. A panel
// then fills a register of bytes, or else its filters are repeated in two or four folds, each of
// which takes a piece of the lines. Zips and narrowing work within 16 bytes and undo each other's
// order, so the sums keep it: vector `v` has word `v` of every 16 filters.
//
// The destination takes codes that are rounded once. A band may have any number of lines.
using SlidingKernel = void (*)(const StackedBand& band, std::int64_t first_filter,
                               const float* panel);
inline constexpr std::int64_t kMostFolds = 4;

struct StackKernels {
  const char* dot;
  std::int64_t height;  // Of a stack.
  bool has_unsigned_rows;
  std::int64_t lanes;
  std::int64_t panel_filters;  // The last panel may have fewer.
  std::int64_t tile_pixels;
  void (*convolve)(const StackedBand& band);  // Null for pairs.
  // Gives null if there is none.
  SlidingKernel (*slider)(std::int64_t size, std::int64_t step, std::int64_t folds);
};

}  // namespace weft::cpu

// Winograd's transforms for filters of codes; see winograd_kernels.hpp.
//
// They are exact. Inputs and filters are transformed in int16 by whole multiples of the usual
// matrices, so the outputs come out as multiples of the sums, modulo 2^32. An odd factor is undone
// by its inverse; a power of two costs that many bits of the range.
#pragma once

#include "kernels_neon/dense/winograd_kernels.hpp"

namespace weft::cpu {

// The transforms take each code less this, rather than less its zero point, which halves the range.
inline constexpr Code kMiddleCode = 128;

inline constexpr std::int64_t kMostCodePositions = 36;

struct TileProduct;
// From the products of one tile, [vector of filters][position][lane], to its codes.
using CodeOutputTransform = void (*)(const std::uint32_t* products, const TileProduct& product,
                                     std::int64_t tile);

// Some transformed tiles times one panel of filters, and from there to the output.
struct TileProduct {
  const float* inputs;  // [tile][position][word]
  std::int64_t tile_stride;
  std::int64_t position_stride;
  const OutputTileOf<Code>* tiles;  // From the group's first filter on.
  std::int64_t row_count;           // Of tiles.
  std::int64_t depth;               // Even.
  // [position][word][filter], and then an int32 per filter that is added to its sums. As much again
  // after it is fetched into the cache meanwhile.
  const float* panel;
  std::int64_t first_filter;
  std::int64_t columns;
  std::int64_t positions;
  CodeOutputTransform transform_output;
};

struct CodeWinogradForm {
  std::int64_t outputs;
  std::int64_t size;  // Of the filter.
  std::int64_t span;
  std::int64_t largest_weight;  // In size, less its zero point.
  std::int64_t largest_sum;
  // The positions hold int16; their `channels` are words for the filters.
  void (*transform_filters)(const Positions& filters);
  void (*transform_input)(const InputTileOf<Code>& tile, Centring centring, const Positions& to);
  CodeOutputTransform transform_output;
};

struct CodeWinogradKernels {
  CodeWinogradForm forms[3];
};

struct PositionKernels {
  const char* dot;
  std::int64_t tile_columns;  // The widest panel that `multiply` takes.
  void (*multiply)(const TileProduct& product);
};

}  // namespace weft::cpu

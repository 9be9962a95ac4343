// The transforms around the products of a Winograd convolution. A tile of `outputs` squared pixels
// becomes `span` squared positions, which are numbered line by line.
#pragma once

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// A vector of channels at each position of one tile.
struct Positions {
  float* data;
  std::int64_t stride;
  std::int64_t channels;  // There is room for them to be rounded up to whole vectors.
};

template <class T>
struct InputTileOf {
  const T* image;  // Channels are adjacent.
  std::int64_t line_stride;
  std::int64_t pixel_stride;
  std::int64_t height;
  std::int64_t width;
  std::int64_t top;  // The tile's corner, which may lie in the padding.
  std::int64_t left;
};
using InputTile = InputTileOf<float>;

template <class T>
struct OutputTileOf {
  DestinationOf<T> to;       // From the tile's corner on.
  std::int64_t line_pixels;  // The rows of `to` from one line to the next.
  std::int64_t lines;        // How many exist, from the corner on.
  std::int64_t pixels;
};
using OutputTile = OutputTileOf<float>;

// The products of some tiles for one panel of filters, and where their results go.
struct OutputTiles {
  Positions products;  // Of the first tile.
  std::int64_t tile_stride;
  const OutputTile* tiles;
  std::int64_t count;
  std::int64_t first_filter;
};

struct WinogradForm {
  std::int64_t outputs;
  std::int64_t size;  // Of the filter.
  std::int64_t span;
  // In place: the first positions hold the taps.
  void (*transform_filters)(const Positions& filters);
  // `outputs` says which of them the tile has.
  void (*transform_input)(const InputTile& tile, const OutputTile& outputs, const Positions& to);
  void (*transform_output)(const OutputTiles& tiles);

  // Along one axis, whether a tile with `present` of its outputs needs `position`. The last one
  // serves only the last output, and the two before it are left out of a short form.
  bool needs(std::int64_t position, std::int64_t present) const {
    if (position == span - 1) return present == outputs || present == outputs - 2;
    return position < span - 3 || present > outputs - 2;
  }
};

struct WinogradKernels {
  WinogradForm forms[6];
};

}  // namespace weft::cpu

// The geometry of a sliding window, for convolution and pooling on every target.
#pragma once

#include <weft/dims.hpp>

namespace weft {

// Each member has one value per spatial axis.
struct Window {
  Shape input;
  Shape output;
  Dims size;
  Dims stride;
  Dims dilation;
  Dims before;  // Padding.
  Dims after;

  int rank() const { return input.rank(); }

  // The input position that tap `tap` of output position `at` reads; it may lie in the padding.
  std::int64_t source(int axis, std::int64_t at, std::int64_t tap) const {
    return at * stride[axis] - before[axis] + tap * dilation[axis];
  }

  // How many taps of output position `at` read input positions below `limit`, padding included.
  std::int64_t taps_below(int axis, std::int64_t at, std::int64_t limit) const;
  // How many read the input itself.
  std::int64_t taps_inside(int axis, std::int64_t at) const;

  // The same window with leading unit axes added, so that a kernel handles one rank only.
  Window with_rank(int rank) const;
};

// A window as a descriptor gives it: empty members take their defaults.
struct WindowParameters {
  Dims size;
  Dims stride;
  Dims padding;  // Per axis for both sides, or all befores and then all afters.
  Dims dilation;
  bool ceil_mode = false;  // Keeps a last window that overhangs, unless it starts past the input.
};

// Holds the padded input to the limit on a tensor's size, and so every table of positions or taps.
void require_padding_within_limit(const Window& window);

// The window over a tensor [N, C, spatial...]; throws on parameters that do not fit it.
Window resolve_window(const Shape& tensor, const WindowParameters& parameters);

}  // namespace weft

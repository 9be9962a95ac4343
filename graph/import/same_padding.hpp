#pragma once

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/window.hpp"

namespace weft {

// The padding, befores and then afters, that gives ceil(extent / stride) windows over
// [N, C, spatial...]. An odd amount has its larger half after the axis if `more_after`.
inline Dims same_padding(const Shape& tensor, WindowParameters parameters, bool more_after) {
  // Padding this large lets any window fit, so that the other parameters are checked and filled in.
  parameters.padding = Dims::filled(parameters.size.rank(), 1 << 30);
  const Window window = resolve_window(tensor, parameters);
  Dims padding = Dims::filled(2 * window.rank(), 0);
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t last =
        (ceil_div(window.input[axis], window.stride[axis]) - 1) * window.stride[axis];
    const std::int64_t reach = (window.size[axis] - 1) * window.dilation[axis] + 1;
    const std::int64_t total = std::max<std::int64_t>(last + reach - window.input[axis], 0);
    padding[axis] = more_after ? total / 2 : total - total / 2;
    padding[window.rank() + axis] = total - padding[axis];
  }
  return padding;
}

}  // namespace weft

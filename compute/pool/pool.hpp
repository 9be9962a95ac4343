#pragma once

#include <cmath>

#include <weft/operators/pool.hpp>

#include "compute/window.hpp"

namespace weft {

// Throws on options that do not fit an input of this shape.
Window pool_window(const Pool& pool, const Shape& input);

// Why the kernels cannot take this input; empty if they can.
std::string pool_refusal(const Signature& signature);

// What the references gather from the real values in one window.
struct WindowTotals {
  double largest = -INFINITY;
  double sum = 0;          // Of squares, for an L2 pool.
  std::int64_t count = 0;  // As a mean counts.
};

// Calls `body` with each index of the output.
void for_each_window(const Pool& pool, const TensorView& input,
                     const std::function<void(const Dims&, const WindowTotals&)>& body);

}  // namespace weft

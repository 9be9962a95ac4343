#pragma once

#include <weft/operators/conv.hpp>

#include "compute/window.hpp"

namespace weft {

Window conv_window(const Conv& conv, const Shape& input, const Shape& weights);

// The reference's sums of products of reals, row-major.
std::vector<double> conv_sums(const Conv& conv, const TensorView& input, const TensorView& kernel);

}  // namespace weft

#pragma once

#include <vector>

#include "graph/dequantized.hpp"

namespace weft {

// Float32 `weights` times one factor for each index of their first axis, or else of their last, as
// a recipe: it runs only while a kernel packs them.
SharedConstant scaled_constant(const SharedConstant& weights, std::vector<double> factors,
                               bool along_first_axis);

}  // namespace weft

#pragma once

#include <weft/operators/conv.hpp>

#include "compute/window.hpp"

namespace weft {

Window conv_window(const Conv& conv, const Shape& input, const Shape& weights);

}  // namespace weft

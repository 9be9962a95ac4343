#pragma once

#include <weft/operators/pool.hpp>

#include "compute/window.hpp"

namespace weft {

// Throws on options that do not fit an input of this shape.
Window pool_window(const Pool& pool, const Shape& input);

// Why the kernels cannot take this input; empty if they can.
std::string pool_refusal(const Signature& signature);

}  // namespace weft

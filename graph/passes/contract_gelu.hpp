#pragma once

#include <weft/operators/elementwise.hpp>

namespace weft {

// Makes one step of a chain that is x (1 + erf(x / sqrt 2)) / 2 in any order, as files before
// ONNX's opset 20 spell it. Leaves any other chain as it is.
void contract_gelu(Elementwise& chain);

}  // namespace weft

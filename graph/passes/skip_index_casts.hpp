#pragma once

#include "graph/network.hpp"

namespace weft {

// Drops the casts from I32 to I64 whose results only serve as the indices of gathers and scatters,
// which take either type. ONNX has one after each top-k and non-zero.
void skip_index_casts(Network& network);

}  // namespace weft

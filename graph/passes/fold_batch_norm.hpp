#pragma once

#include "graph/network.hpp"

namespace weft {

// Merges a batch norm with constant parameters, or a constant factor or shift per channel, into the
// convolution right before it, where both have one hint. The scaled weights are computed only while
// a kernel packs them.
void fold_batch_norm(Network& network);

// Makes a float32 batch norm with constant parameters a product and a sum where an element-wise
// node reads it, so that both can become one chain.
void spell_out_batch_norm(Network& network);

}  // namespace weft

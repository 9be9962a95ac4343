#pragma once

#include "graph/passes/brought_pass.hpp"

namespace weft {

// Lets convolutions on the CPU take in the scaling and the mean of squeeze-and-excite, and channel
// shuffles.
void fuse_convolutions(Network& network, const GraphContext& context);

}  // namespace weft

#pragma once

#include "graph/passes/brought_pass.hpp"

namespace weft {

// On the CPU, merges typed element-wise nodes with each other and with float chains.
void fuse_typed_chains(Network& network, const GraphContext& context);

}  // namespace weft

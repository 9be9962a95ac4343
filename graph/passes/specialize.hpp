#pragma once

#include "graph/network.hpp"

namespace weft {

// Fits a network to its inputs' present shapes: validates every node, replaces each layer by the
// nodes that it builds, and drops the nodes whose results follow from shapes alone. Layers that
// read values which a run computes go to the network's `rest`, with all that depends on them.
void specialize(Network& network);

}  // namespace weft

#pragma once

#include "graph/network.hpp"

namespace weft {

// Makes the `waiting` nodes the network's `rest`, which takes over its outputs. The network's own
// become the tensors that the rest reads; those whose values it waits for are its shape inputs.
void split(Network& network, LargeVector<NodeRecord> waiting);

}  // namespace weft

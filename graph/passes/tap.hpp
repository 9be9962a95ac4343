#pragma once

#include "graph/network.hpp"

namespace weft {

// Reports each output of each node to `sink`, right after the node has run.
void tap_every_node(Network& network, const DebugSink& sink);

}  // namespace weft

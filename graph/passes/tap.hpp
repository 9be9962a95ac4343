#pragma once

#include <climits>

#include "graph/network.hpp"

namespace weft {

// The guid of a node whose result no node of the graph has, as when work has moved across it.
constexpr int kUntapped = INT_MIN;

// Reports each output of each other node to `sink`, right after the node has run.
void tap_every_node(Network& network, const DebugSink& sink);

}  // namespace weft

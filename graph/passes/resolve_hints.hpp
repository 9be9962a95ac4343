#pragma once

#include "graph/network.hpp"

namespace weft {

// Leaves each node one target hint. Its own beats its operator type's, which beats the one in force
// when it was added, which beats the context's; the node itself has the last word.
void resolve_hints(Network& network, TargetHint context_default);

// The same for one node that a layer has built, and that has the layer's hints.
void resolve_hint(NodeRecord& record, const Network& network);

}  // namespace weft

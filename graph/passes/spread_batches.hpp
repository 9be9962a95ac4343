#pragma once

#include "graph/network.hpp"

namespace weft {

bool has_batch_borders(const Network& network);

// Rewrites the nodes between `BatchBorder`s, which are written for one item, to take all items.
// Throws if an item's value is an output, or is read by a node that is `waiting` behind a split.
void spread_batches(Network& network, LargeVector<NodeRecord>& waiting);

}  // namespace weft

#pragma once

#include "graph/network.hpp"

namespace weft {

// Drops the nodes and constants that neither an output nor a side effect needs.
void prune(Network& network);

}  // namespace weft

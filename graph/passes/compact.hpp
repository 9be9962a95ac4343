#pragma once

#include "graph/network.hpp"

namespace weft {

// Gives back the memory of the values that nothing names any more, and renumbers the others. For a
// network that is kept.
void compact(Network& network);

}  // namespace weft

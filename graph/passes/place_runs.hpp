#pragma once

#include "graph/network.hpp"

namespace weft {

// Places the `DONT_CARE` nodes, all of which the CPU can run. Each connected run of them goes
// wherever the estimate is lower, its launches and the transfers at its borders included.
void place_runs(Network& network, const GraphContext& context,
                const std::vector<ValueId>& on_device);

}  // namespace weft

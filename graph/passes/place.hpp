#pragma once

#include "graph/network.hpp"

namespace weft {

// Gives every node a target that can run it. A hint that cannot be served falls back with a note,
// or is an error if `strict`. Throws one error that lists every node left without a target.
// `on_device` lists the inputs and outputs that the caller keeps in OpenCL buffers.
void place(Network& network, const GraphContext& context, bool strict,
           const std::vector<ValueId>& on_device);

}  // namespace weft

#pragma once

#include <weft/graph_context.hpp>

#include "graph/plan/schedule.hpp"

namespace weft {

// Merges neighbouring CPU steps into one that runs them band by band, where the tensor between them
// would otherwise leave the second-level cache.
void chain_bands(Schedule& schedule, const GraphContext& context);

}  // namespace weft

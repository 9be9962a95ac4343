#pragma once

#include <map>

#include "graph/network.hpp"

namespace weft {

// Leaves each node one target hint. Its own beats its operator type's, which beats the one in force
// when it was added, which beats the context's; the node itself has the last word.
void resolve_hints(Network& network, const std::map<std::string, TargetHint>& operator_targets,
                   TargetHint context_default);

}  // namespace weft

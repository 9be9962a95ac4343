#pragma once

#include "graph/network.hpp"
#include "graph/plan/request.hpp"
#include "graph/plan/schedule.hpp"

namespace weft {

// Chooses layouts and instantiates a placed network. Each kernel is offered its tensors as they
// lie, and a tensor is copied or transferred only where one asks for more, and then only once.
Schedule lower(Network network, const Request& request, const GraphContext& context,
               const std::function<void(std::size_t, std::size_t)>& progress);

}  // namespace weft

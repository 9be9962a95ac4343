#pragma once

#include "graph/model_state.hpp"
#include "graph/plan/request.hpp"
#include "graph/plan/schedule.hpp"

namespace weft {

// Runs the passes that depend on the request.
Schedule make_schedule(const ModelState& model, const Request& request);

}  // namespace weft

#pragma once

#include "graph/model_state.hpp"
#include "graph/plan/request.hpp"
#include "graph/plan/schedule.hpp"

namespace weft {

// A network after the passes that depend on the caller's shapes and devices, but not on strides.
struct Prepared {
  Network network;
  std::vector<std::shared_ptr<const Constant>> layer_constants;  // Kept for other plans to share.
};

// `part` is the model's network, or a `rest` of it.
Prepared prepare(const ModelState& model, const Network& part, const Request& request);

// Prepares the part, unless compiling has done so, and lowers it.
Schedule make_schedule(const ModelState& model, const Network& part, const Request& request);

}  // namespace weft

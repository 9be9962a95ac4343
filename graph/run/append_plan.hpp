#pragma once

#include <algorithm>
#include <vector>

#include <weft/plan.hpp>

namespace weft {

// The inputs of the later plan are the split that ends the earlier one. Gives the row at which each
// of its steps now stands.
inline std::vector<int> append(Plan& plan, const Plan& later) {
  const int split = static_cast<int>(plan.steps.size()) - 1;
  std::vector<int> rows;
  for (PlanStep step : later.steps) {
    const bool is_input = step.kind == PlanStep::Kind::INPUT;
    rows.push_back(is_input ? split : static_cast<int>(plan.steps.size()));
    if (is_input) continue;
    for (int& source : step.sources) source = rows[source];
    plan.steps.push_back(std::move(step));
  }
  plan.host_bytes += later.host_bytes;
  plan.device_bytes += later.device_bytes;
  plan.weight_bytes = std::max(plan.weight_bytes, later.weight_bytes);
  if (plan.opencl_device.empty()) plan.opencl_device = later.opencl_device;
  return rows;
}

}  // namespace weft

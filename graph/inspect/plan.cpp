#include <algorithm>
#include <ostream>

#include <weft/plan.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/inspect/table.hpp"

namespace weft {

std::string PlanStep::name() const { return join(nodes, " + "); }

const PlanStep& Plan::step_of(const std::string& node) const {
  // A copy or a transfer carries the name of an earlier step, so the first match is the node's own.
  const auto found = std::ranges::find_if(
      steps, [&](const PlanStep& step) { return std::ranges::count(step.nodes, node) > 0; });
  require(found != steps.end(), "the plan has no node \"{}\"", node);
  return *found;
}

std::string to_string(const Plan& plan) {
  std::vector<std::vector<std::string>> rows{
      {"nodes", "operators", "target", "kernel", "output", "memory", "note"}};
  for (const PlanStep& step : plan.steps) {
    std::size_t bytes = step.scratch_bytes;
    for (const TensorInfo& output : step.outputs) bytes += output.bytes();
    const bool is_free = step.kind == PlanStep::Kind::VIEW || step.kind == PlanStep::Kind::SPLIT ||
                         step.kernel == "map";
    rows.push_back({step.name(), step.operators, to_string(step.target), step.kernel,
                    format_outputs(step), is_free ? "" : format_bytes(bytes), step.note});
  }
  std::string text = format_table(std::move(rows)) + message("packed weights {}, host arena {}",
                                                             format_bytes(plan.weight_bytes),
                                                             format_bytes(plan.host_bytes));
  if (!plan.opencl_device.empty()) {
    text += message(", device arena {} on {}", format_bytes(plan.device_bytes), plan.opencl_device);
  }
  return text + '\n';
}

std::ostream& operator<<(std::ostream& stream, const Plan& plan) {
  return stream << to_string(plan);
}

}  // namespace weft

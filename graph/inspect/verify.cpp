#include <algorithm>
#include <cmath>
#include <map>

#include <weft/verify.hpp>

#include "compute/elements.hpp"
#include "graph/model_state.hpp"

namespace weft {
namespace {

// A step has the guid of its last node, whose outputs are the step's.
void run_tapped(const GraphState& graph, const GraphContext& context, Bindings inputs, bool fuse,
                DebugSink sink) {
  ModelState model(graph, context, {.fuse = fuse});
  model.tap_after_fusion = std::move(sink);
  Session(ModelState::publish(std::move(model))).run(inputs);
}

// Rounding may fall either way, however close the reals were.
bool is_within_one_step(const TensorView& a, const TensorView& b) {
  if (!a.info.quantization || a.info.shape != b.info.shape) return false;
  const auto codes_of = [](TensorView view) {
    view.info.quantization = {};
    return to_reals(view);
  };
  return std::ranges::equal(codes_of(a), codes_of(b),
                            [](double x, double y) { return std::abs(x - y) <= 1; });
}

}  // namespace

std::optional<Difference> first_difference(const Graph& graph, const GraphContext& context,
                                           Bindings inputs, double tolerance) {
  // An error stays infinite if, behind a split, other values lead the reference to other nodes.
  std::vector<Difference> steps;
  std::map<std::pair<int, int>, std::pair<std::size_t, Tensor>> results;
  run_tapped(GraphState::of(graph), context, inputs, true, [&](const DebugRecord& record) {
    results[{record.layer_guid, record.output_slot}] = {steps.size(),
                                                        Tensor::copy_of(record.tensor)};
    steps.push_back({std::string(record.layer_name), record.output_slot, INFINITY});
  });

  GraphState on_reference = GraphState::of(graph);
  for (NodeRecord& record : on_reference.network.nodes) record.own_target = TargetHint::REFERENCE;
  run_tapped(on_reference, context, inputs, false, [&](const DebugRecord& record) {
    const auto found = results.find({record.layer_guid, record.output_slot});
    if (found == results.end()) return;
    const auto& [step, result] = found->second;
    // The reference goes on from the same codes, so that single steps do not add up.
    if (is_within_one_step(result, record.tensor)) copy_elements(result, record.tensor);
    steps[step].error = relative_error(result, record.tensor);
  });
  const auto first =
      std::ranges::find_if(steps, [&](const Difference& step) { return step.error > tolerance; });
  return first == steps.end() ? std::nullopt : std::optional(*first);
}

}  // namespace weft

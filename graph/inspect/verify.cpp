#include <map>

#include <weft/verify.hpp>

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

}  // namespace

std::optional<Difference> first_difference(const Graph& graph, const GraphContext& context,
                                           Bindings inputs, double tolerance) {
  GraphState on_reference = GraphState::of(graph);
  for (NodeRecord& record : on_reference.network.nodes) record.own_target = TargetHint::REFERENCE;
  std::map<std::pair<int, int>, Tensor> expected;
  run_tapped(on_reference, context, inputs, false, [&](const DebugRecord& record) {
    expected[{record.layer_guid, record.output_slot}] = Tensor::copy_of(record.tensor);
  });

  std::optional<Difference> first;
  run_tapped(GraphState::of(graph), context, inputs, true, [&](const DebugRecord& record) {
    if (first) return;
    const double error =
        relative_error(record.tensor, expected.at({record.layer_guid, record.output_slot}));
    if (error > tolerance) first = {std::string(record.layer_name), record.output_slot, error};
  });
  return first;
}

}  // namespace weft

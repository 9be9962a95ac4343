#include "graph/layer_node.hpp"

namespace weft {

std::vector<Operand> BuiltLayer::results() const {
  std::vector<Operand> operands;
  operands.reserve(outputs.size());
  for (const ValueId id : outputs) operands.push_back(network().values[id]);
  return operands;
}

BuiltLayer LayerNode::build(Operands operands) const {
  BuiltLayer built;
  GraphState& state = GraphState::of(built.graph);
  std::vector<Value> arguments(has_input_.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!has_input_[i]) continue;
    const Operand& operand = operands[built.inputs.size()];
    arguments[i] = operand.constant ? Value(operand.constant->load())
                                    : built.graph.input_like(std::to_string(i), operand);
    built.inputs.push_back(state.id_of(arguments[i]));
  }
  for (const Value& result : layer_.build(arguments)) {
    built.has_result.push_back(static_cast<bool>(result));
    if (result) built.outputs.push_back(state.id_of(result));
  }
  return built;
}

std::vector<TensorInfo> LayerNode::infer_outputs(Operands inputs) const {
  const std::vector<Operand> results = build(inputs).results();
  return {results.begin(), results.end()};
}

Selection LayerNode::select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                                   Signature /*signature*/) const {
  return {.refusal = "a layer runs only as the nodes that it builds"};
}

}  // namespace weft

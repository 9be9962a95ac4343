#include "graph/layer_node.hpp"

#include <algorithm>

namespace weft {

std::vector<Value> build_layer(const Layer& layer, std::vector<Value> inputs) {
  const NestingLevel level;
  spend_on_node(inputs.size());
  for (const Value& input : inputs) {
    if (input) require_within_limit(input.info());
  }
  for (const std::size_t index : layer.reads_values) {
    if (index >= inputs.size() || !inputs[index] || inputs[index].constant()) continue;
    if (GraphState::of(inputs[index]) != nullptr) continue;
    inputs[index] = GraphState::constant_of(inputs[index])->load();
  }
  return layer.build(inputs);
}

bool BuiltLayer::is_for(Operands operands) const {
  return std::ranges::equal(inputs, operands, [&](ValueId id, const Operand& given) {
    const Operand& known = network().values[id];
    if (static_cast<const TensorInfo&>(known) != given) return false;
    if (!known.constant || !given.constant) return known.constant == given.constant;
    return memory_of(known.constant) == memory_of(given.constant) &&
           read_alike(known.constant, given.constant);
  });
}

LayerNode::LayerNode(Layer layer, std::vector<bool> has_input, Operands operands)
    : layer_(std::move(layer)), has_input_(std::move(has_input)), limits_(limits_in_force()) {
  if (layer_.examples.empty()) first_build_ = build(operands);
}

std::shared_ptr<const BuiltLayer> LayerNode::build(Operands operands) const {
  if (first_build_ && first_build_->is_for(operands)) return first_build_;
  const auto built = std::make_shared<BuiltLayer>();
  GraphState& state = GraphState::of(built->graph);
  state.budget.limits = limits_;
  const BudgetScope scope(state.budget);
  std::vector<Value> arguments(has_input_.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!has_input_[i]) continue;
    const Operand& operand = operands[built->inputs.size()];
    arguments[i] = operand.constant ? GraphState::value_of(operand.constant)
                                    : state.handle(state.network.add_value(operand));
    built->inputs.push_back(state.id_of(arguments[i]));
  }
  for (const Value& result : build_layer(layer_, arguments)) {
    built->has_result.push_back(static_cast<bool>(result));
    if (result) built->outputs.push_back(state.id_of(result));
  }
  return built;
}

std::vector<Operand> LayerNode::results(Operands operands) const {
  std::vector<Operand> results(layer_.examples.begin(), layer_.examples.end());
  for (Operand& example : results) example = example.row_major();
  if (!results.empty()) return results;
  const std::shared_ptr<const BuiltLayer> built = build(operands);
  for (const ValueId id : built->outputs) results.push_back(built->network().values[id]);
  return results;
}

std::vector<ValueId> LayerNode::values_read(const std::vector<ValueId>& inputs) const {
  std::vector<ValueId> read;
  auto next = inputs.begin();
  for (std::size_t i = 0; i < has_input_.size(); ++i) {
    if (!has_input_[i]) continue;
    if (std::ranges::count(layer_.reads_values, i) > 0) read.push_back(*next);
    ++next;
  }
  return read;
}

std::vector<TensorInfo> LayerNode::infer_outputs(Operands inputs) const {
  const std::vector<Operand> outputs = results(inputs);
  return {outputs.begin(), outputs.end()};
}

Selection LayerNode::select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                                   Signature /*signature*/) const {
  return {.refusal = "a layer runs only as the nodes that it builds"};
}

}  // namespace weft

#include "graph/graph_state.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/ports.hpp"

namespace weft {

Value GraphState::value_of(const SharedConstant& constant) {
  if (codes_of(constant) == nullptr) return constant->load();
  const auto home = std::make_shared<GraphState>();
  home->holds_a_constant_ = true;
  Value value = home->handle(home->network.add_value(constant));
  if (constant->info().rank() < 2) value.constant_ = std::make_shared<Tensor>(constant->load());
  return value;
}

SharedConstant GraphState::constant_of(const Value& value) {
  require(static_cast<bool>(value), "an operand is an empty Value");
  return value.graph_ ? value.graph_->network.values[value.id_].constant
                      : std::make_shared<const Constant>(*value.constant_);
}

ValueId GraphState::id_of(const Value& value) {
  if (const GraphState* graph = of(value)) {
    require(graph == this, "an operand belongs to another graph");
    return value.id_;
  }
  const SharedConstant constant = constant_of(value);
  const auto [first, last] = constants_by_address_.equal_range(memory_of(constant));
  for (auto known = first; known != last; ++known) {
    if (read_alike(network.values[known->second].constant, constant)) return known->second;
  }
  return constants_by_address_.emplace(memory_of(constant), network.add_value(constant))->second;
}

Value GraphState::handle(ValueId id) {
  Value value;
  value.graph_ = shared_from_this();
  value.id_ = id;
  return value;
}

NodeRecord* GraphState::producer_of(ValueId id) {
  const bool has_node = id < std::ssize(producers_) && producers_[id] >= 0;
  return has_node ? &network.nodes[producers_[id]] : nullptr;
}

bool GraphState::is_open() const {
  return std::ranges::any_of(network.inputs, [](const InputRecord& input) {
    return input.shapes_the_plan || has_open_dimensions(input.port);
  });
}

void GraphState::mark_as_examples(const std::vector<Value>& values) {
  examples_.resize(network.values.size());
  for (const Value& value : values) examples_[value.id_] = true;
}

std::vector<Value> GraphState::add(std::unique_ptr<INode> node, const std::vector<Value>& inputs) {
  const BudgetScope scope(budget);
  spend_on_node(inputs.size());
  const std::string type = node->describe().type;
  NodeRecord record{.node = std::move(node),
                    .inputs = {},
                    .outputs = {},
                    .guid = next_guid(),
                    .names = {message("{}_{}", type, next_guid())},
                    .operators = {type},
                    .hints = hints};
  const std::vector<Operand> results = on_behalf_of(record, [&] {
    for (const Value& input : inputs) record.inputs.push_back(id_of(input));
    return infer_node(*record.node, network.operands_of(record));
  });

  std::vector<Value> outputs;
  for (const Operand& result : results) {
    record.outputs.push_back(network.add_value(result));
    outputs.push_back(handle(record.outputs.back()));
    producers_.resize(network.values.size(), -1);
    producers_.back() = static_cast<int>(network.nodes.size());
  }
  if (std::ranges::any_of(record.inputs, [&](ValueId id) { return is_example(id); })) {
    mark_as_examples(outputs);
  }
  network.nodes.push_back(std::move(record));
  return outputs;
}

}  // namespace weft

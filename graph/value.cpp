#include <weft/value.hpp>

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "graph/evaluate_constant.hpp"
#include "graph/graph_state.hpp"

namespace weft {
namespace {

NodeRecord& node_of(const Value& value) {
  GraphState* graph = GraphState::of(value);
  NodeRecord* record = graph ? graph->producer_of(graph->id_of(value)) : nullptr;
  require(record != nullptr,
          "only the result of a node can be named or placed, not an input or a constant");
  return *record;
}

std::vector<Value> evaluate_now(const INode& node, const std::vector<Value>& inputs) {
  spend_on_node(inputs.size());
  try {
    std::vector<Operand> operands;
    operands.reserve(inputs.size());
    for (const Value& input : inputs) operands.emplace_back(GraphState::constant_of(input));
    const auto results = fold(node, operands);
    require(results.has_value(), "its inputs are all constants, but it has no reference");
    std::vector<Value> values;
    for (const SharedConstant& result : *results) values.push_back(GraphState::value_of(result));
    return values;
  } catch (const Error& error) {
    fail_within(node.describe().type, error);
  }
}

}  // namespace

Value::Value(Tensor constant) : constant_(std::make_shared<const Tensor>(std::move(constant))) {
  require(constant_->data != nullptr, "a constant is an empty Tensor; pass {{}} to leave one out");
}

Value::Value(float constant) : Value(Tensor({}, std::vector{constant})) {}

TensorInfo Value::info() const {
  require(static_cast<bool>(*this), "the Value is empty");
  return graph_ ? TensorInfo(graph_->network.values[id_]) : constant_->info;
}

Value Value::named(std::string name) const {
  node_of(*this).names = {std::move(name)};
  return *this;
}

Value Value::on(TargetHint target) const {
  node_of(*this).own_target = target;
  return *this;
}

std::vector<Value> add_node(std::unique_ptr<INode> node, const std::vector<Value>& inputs) {
  require(node != nullptr, "the node to add is null");
  GraphState* graph = GraphState::of_any(inputs);
  return graph ? graph->add(std::move(node), inputs) : evaluate_now(*node, inputs);
}

}  // namespace weft

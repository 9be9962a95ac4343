#include <algorithm>

#include <weft/graph.hpp>

#include "compute/message.hpp"
#include "graph/graph_state.hpp"
#include "graph/passes/infer_shapes.hpp"

namespace weft {
namespace {

Port make_port(std::string name, const std::vector<Dimension>& dimensions, DataType type,
               Quantization quantization) {
  Shape shape;
  std::vector<std::string> names;
  for (const Dimension& dimension : dimensions) {
    shape.push_back(dimension.size);
    names.push_back(dimension.name);
  }
  return {std::move(name), {type, shape, std::move(quantization)}, std::move(names)};
}

std::vector<Shape> example_shapes(const std::vector<InputRecord>& inputs) {
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const InputRecord& input : inputs) shapes.push_back(input.port.info.shape);
  return shapes;
}

bool share_a_dimension(const Port& a, const Port& b) {
  return std::ranges::any_of(b.dimensions, [&](const std::string& name) {
    return !name.empty() && std::ranges::count(a.dimensions, name) > 0;
  });
}

auto find_input(std::vector<InputRecord>& inputs, const std::string& name) {
  return std::ranges::find_if(inputs, [&](const auto& input) { return input.port.name == name; });
}

}  // namespace

Graph::Graph() : state_(std::make_shared<GraphState>()) {}

Graph::Graph(const Limits& limits) : Graph() { state_->budget.limits = limits; }

Value Graph::input(std::string name, const std::vector<Dimension>& shape, DataType type,
                   Quantization quantization) {
  Network& network = state_->network;
  std::vector<InputRecord>& inputs = network.inputs;
  require(find_input(inputs, name) == inputs.end(), "there is an input \"{}\" already", name);
  InputRecord added{make_port(std::move(name), shape, type, std::move(quantization)), 0,
                    state_->next_guid()};
  const BudgetScope scope(state_->budget);
  require_within_limit(type, added.port.info.shape, message("input \"{}\"", added.port.name));
  // An open dimension that is named already must have the same example size.
  std::vector<InputRecord> related;
  std::ranges::copy_if(inputs, std::back_inserter(related), [&](const InputRecord& input) {
    return share_a_dimension(input.port, added.port);
  });
  related.push_back(added);
  check_input_shapes(related, example_shapes(related));
  added.value = network.add_value(added.port.info);
  return state_->handle(inputs.emplace_back(std::move(added)).value);
}

Value Graph::input_like(std::string name, const TensorInfo& info) {
  return input(std::move(name), std::vector<Dimension>(info.shape.begin(), info.shape.end()),
               info.type, info.quantization);
}

Value Graph::shape_input(std::string name, const TensorView& example) {
  Value value = input_like(std::move(name), example.info);
  InputRecord& added = state_->network.inputs.back();
  added.shapes_the_plan = true;
  state_->network.values[added.value] = {
      std::make_shared<const Constant>(Tensor::copy_of(example))};
  return value;
}

void Graph::output(std::string name, const Value& value, const Value& count) {
  std::vector<OutputRecord>& outputs = state_->network.outputs;
  for (const OutputRecord& output : outputs) {
    require(output.hidden || output.name != name, "there is an output \"{}\" already", name);
  }
  OutputRecord added{std::move(name), state_->id_of(value)};
  if (count) {
    require(count.info().type == DataType::I32 && count.info().count() == 1,
            "the count of output \"{}\" is {}; expected one i32", added.name, count.info());
    require(value.info().rank() > 0, "output \"{}\" has a count, but no axis", added.name);
    const ValueId id = state_->id_of(count);
    const auto is_it = [&](const OutputRecord& output) {
      return output.hidden && output.value == id;
    };
    added.count = std::ranges::find_if(outputs, is_it) - outputs.begin();
    if (added.count == std::ssize(outputs))
      outputs.push_back({"count of " + added.name, id, {}, true});
  }
  outputs.push_back(std::move(added));
}

GraphHints& Graph::hints() { return state_->hints; }

void Graph::place_operator(std::string type, TargetHint target) {
  state_->network.operator_targets[std::move(type)] = target;
}

void Graph::place_node(const std::string& name, TargetHint target) {
  bool found = false;
  for (NodeRecord& record : state_->network.nodes) {
    if (record.names.front() != name) continue;
    record.own_target = target;
    found = true;
  }
  require(found, "the graph has no node \"{}\"", name);
}

bool Graph::has_operator(const std::string& type) const {
  return !type.empty() && std::ranges::any_of(state_->network.nodes, [&](const NodeRecord& record) {
    return std::ranges::count(record.operators, type) > 0 || record.layer_type == type;
  });
}

Graph Graph::clone() const {
  Graph copy;
  *copy.state_ = *state_;
  for (NodeRecord& record : copy.state_->network.nodes) record.node = record.node->clone();
  return copy;
}

void Graph::reshape_input(const std::string& name, const std::vector<Dimension>& shape) {
  require(!state_->has_rigid_layers,
          "input \"{}\" cannot be reshaped, because a layer was built for its fixed shape; give it "
          "open dimensions instead",
          name);
  Network network = state_->network;
  const auto input = find_input(network.inputs, name);
  require(input != network.inputs.end(), "there is no input \"{}\"", name);
  input->port = make_port(name, shape, input->port.info.type, input->port.info.quantization);
  require(!input->shapes_the_plan, "input \"{}\" is a shape input; its own shape is fixed", name);
  check_input_shapes(network.inputs, example_shapes(network.inputs));
  network.values[input->value] = input->port.info;
  Budget budget{state_->budget.limits};
  const BudgetScope scope(budget);
  infer_shapes(network);
  state_->network = std::move(network);
}

}  // namespace weft

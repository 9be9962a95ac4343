#include <algorithm>

#include <weft/layer.hpp>

#include "graph/layer_node.hpp"

namespace weft {
namespace {

std::vector<Value> add_as_one_node(GraphState& graph, const Layer& layer,
                                   const std::vector<Value>& inputs) {
  std::vector<bool> has_input;
  std::vector<Value> present;
  std::vector<Operand> operands;
  for (const Value& input : inputs) {
    has_input.push_back(static_cast<bool>(input));
    if (!input) continue;
    present.push_back(input);
    const ValueId id = graph.id_of(input);
    operands.push_back(graph.network.values[id]);
  }
  auto node = std::make_unique<LayerNode>(layer, has_input);
  const BuiltLayer example = node->build(operands);
  const std::vector<Value> outputs = graph.add(std::move(node), present);
  std::vector<std::string>& operators = graph.network.nodes.back().operators;
  if (!example.network().nodes.empty()) operators.clear();
  for (const NodeRecord& inner : example.network().nodes) {
    const std::string& type = inner.operators.front();
    if (std::ranges::count(operators, type) == 0) operators.push_back(type);
  }

  std::vector<Value> results;
  results.reserve(example.has_result.size());
  auto next = outputs.begin();
  for (const bool has_result : example.has_result)
    results.push_back(has_result ? *next++ : Value{});
  return results;
}

}  // namespace

std::vector<Value> add_layer(const Layer& layer, const std::vector<Value>& inputs) {
  GraphState* graph = GraphState::of_any(inputs);
  if (graph == nullptr) return layer.build(inputs);

  const std::size_t first = graph->network.nodes.size();
  const bool rebuilds = layer.reads_shapes && graph->is_open();
  std::vector<Value> results =
      rebuilds ? add_as_one_node(*graph, layer, inputs) : layer.build(inputs);
  if (layer.reads_shapes && !rebuilds) graph->has_rigid_layers = true;
  for (NodeRecord& record : std::span(graph->network.nodes).subspan(first)) {
    if (!layer.name.empty()) record.names = {layer.name};
    if (!layer.type.empty()) record.layer_type = layer.type;
  }
  return results;
}

}  // namespace weft

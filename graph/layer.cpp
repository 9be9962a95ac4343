#include <algorithm>

#include <weft/layer.hpp>

#include "compute/message.hpp"
#include "graph/layer_node.hpp"
#include "graph/rewrite/origin.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

std::vector<std::string> operators_in(const Network& network) {
  std::vector<std::string> types;
  for (const NodeRecord& record : network.nodes) {
    for (const std::string& type : record.operators) {
      if (std::ranges::count(types, type) == 0) types.push_back(type);
    }
  }
  return types;
}

// Without a build, layers of one origin differ only in their examples.
void share_node(NodeRecord& record, const Layer& layer, GraphState& graph) {
  const Origin* origin = Origin::of(layer);
  if (origin == nullptr || origin->opset == Origin::kAnyOpset) return;
  const auto& first = graph.plain_layers.try_emplace(origin->node, record.node).first->second;
  if (LayerNode::of(*first)->layer().examples == layer.examples) record.node = first;
}

Values add_as_one_node(GraphState& graph, const Layer& layer, const Values& inputs) {
  std::vector<bool> has_input;
  Values present;
  std::vector<Operand> operands;
  for (const Value& input : inputs) {
    has_input.push_back(static_cast<bool>(input));
    if (!input) continue;
    present.push_back(input);
    const ValueId id = graph.id_of(input);
    operands.push_back(graph.network.values[id]);
  }
  auto node = std::make_unique<LayerNode>(layer, std::move(has_input), operands);
  LayerNode& added = *node;
  const std::shared_ptr<const BuiltLayer> first = added.first_build();
  Values outputs = graph.add(std::move(node), present);
  const bool finds_sizes = first == nullptr || first->state().has_examples();
  // Plans seldom meet the sizes of examples.
  if (finds_sizes || std::ranges::any_of(present, is_example)) {
    added.forget_first_build();
    share_node(graph.network.nodes.back(), layer, graph);
  }
  if (finds_sizes) graph.mark_as_examples(outputs);
  if (first == nullptr) return outputs;
  if (!first->network().nodes.empty()) {
    graph.network.nodes.back().operators = operators_in(first->network());
  }

  Values results;
  results.reserve(first->has_result.size());
  auto next = outputs.begin();
  for (const bool has_result : first->has_result) results.push_back(has_result ? *next++ : Value{});
  return results;
}

}  // namespace

bool is_known_in_advance(const Value& x) {
  GraphState* graph = GraphState::of(x);
  return graph ? graph->network.values[graph->id_of(x)].constant != nullptr : static_cast<bool>(x);
}

bool is_example(const Value& x) {
  GraphState* graph = GraphState::of(x);
  return graph != nullptr && graph->is_example(graph->id_of(x));
}

Values add_layer(const Layer& layer, const Values& inputs) {
  GraphState* graph = GraphState::of_any(inputs);
  if (graph == nullptr) return build_layer(layer, inputs);
  const BudgetScope scope(graph->budget);
  for (const std::size_t index : layer.reads_values) {
    const bool splits =
        index < inputs.size() && inputs[index] && !is_known_in_advance(inputs[index]);
    require(!splits || !layer.examples.empty(),
            "a layer reads the values of input {}, which a run computes, but has no examples",
            index);
  }

  const std::size_t first = graph->network.nodes.size();
  const bool reads = layer.reads_shapes || !layer.reads_values.empty();
  const Origin* origin = Origin::of(layer);
  const bool rebuilds = !layer.examples.empty() || (origin && origin->finds_a_size) ||
                        (reads && (graph->is_open() || std::ranges::any_of(inputs, is_example)));
  Values results = rebuilds ? add_as_one_node(*graph, layer, inputs) : build_layer(layer, inputs);
  if (reads && !rebuilds) graph->has_rigid_layers = true;
  spend_memory((graph->network.nodes.size() - first) * layer.name.size());
  for (NodeRecord& record : std::span(graph->network.nodes).subspan(first)) {
    if (!layer.name.empty()) record.names = {layer.name};
    if (!layer.type.empty()) record.layer_type = layer.type;
  }
  return results;
}

}  // namespace weft

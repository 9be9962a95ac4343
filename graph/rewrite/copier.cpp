#include "graph/rewrite/copier.hpp"

#include <algorithm>

#include "graph/ports.hpp"

namespace weft {
namespace {

Value add_input(Graph& graph, const InputRecord& input, const Operand& value) {
  const Port& port = input.port;
  if (input.shapes_the_plan) return graph.shape_input(port.name, value.constant->load());
  return graph.input(port.name, declared_dimensions(port), port.info.type, port.info.quantization);
}

}  // namespace

std::vector<bool> varying_values(const GraphState& graph) {
  std::vector<bool> varies(graph.network.values.size());
  for (const InputRecord& input : graph.network.inputs) {
    varies[input.value] = input.shapes_the_plan || has_open_dimensions(input.port);
  }
  for (const NodeRecord& record : graph.network.nodes) {
    const bool reads_varying =
        std::ranges::any_of(record.inputs, [&](ValueId id) -> bool { return varies[id]; });
    for (const ValueId id : record.outputs) varies[id] = reads_varying || graph.is_example(id);
  }
  return varies;
}

GraphCopier::GraphCopier(const GraphState& source, Graph& target)
    : source_(source), target_(target), varies_(varying_values(source)), values_(varies_.size()) {
  GraphState& state = GraphState::of(target);
  state.hints = source.hints;
  state.budget.limits = source.budget.limits;
  state.has_rigid_layers = source.has_rigid_layers;
  state.network.operator_targets = source.network.operator_targets;
  for (const InputRecord& input : source.network.inputs) {
    values_[input.value] = add_input(target, input, source.network.values[input.value]);
  }
}

GraphCopier::GraphCopier(const GraphState& source, const GraphCopier& outer)
    : source_(source),
      target_(outer.target_),
      varies_(varying_values(source)),
      values_(varies_.size()) {}

const Value& GraphCopier::operator[](ValueId id) {
  if (!values_[id]) values_[id] = GraphState::value_of(source_.network.values[id].constant);
  return values_[id];
}

Values GraphCopier::operator[](const std::vector<ValueId>& ids) {
  Values values;
  values.reserve(ids.size());
  for (const ValueId id : ids) values.push_back((*this)[id]);
  return values;
}

void GraphCopier::set(const std::vector<ValueId>& ids, const Values& values) {
  for (std::size_t i = 0; i < ids.size(); ++i) values_[ids[i]] = values[i];
}

void GraphCopier::copy(const NodeRecord& record, const Values& inputs) {
  const auto fixed = [&](ValueId id) { return is_fixed(id); };
  if (!record.outputs.empty() && std::ranges::all_of(record.outputs, fixed)) return;
  GraphState& state = GraphState::of(target_);
  add_as(record, [&] { set(record.outputs, state.add(record.node->clone(), inputs)); });
  state.network.nodes.back().operators = record.operators;
  if (!record.outputs.empty() && source_.is_example(record.outputs[0])) {
    state.mark_as_examples((*this)[record.outputs]);
  }
}

void GraphCopier::add_as(const NodeRecord& record, const std::function<void()>& add,
                         const std::string& suffix) {
  LargeVector<NodeRecord>& nodes = GraphState::of(target_).network.nodes;
  const std::size_t first = nodes.size();
  add();
  for (NodeRecord& added : std::span(nodes).subspan(first)) {
    added.names = {record.names.front() + suffix};
    added.hints = record.hints;
    if (record.own_target) added.own_target = record.own_target;
    if (!record.layer_type.empty()) added.layer_type = record.layer_type;
  }
}

void GraphCopier::finish() {
  std::erase_if(GraphState::of(target_).network.operator_targets,
                [&](const auto& placement) { return !target_.has_operator(placement.first); });
  const std::vector<OutputRecord>& outputs = source_.network.outputs;
  for (const OutputRecord& output : outputs) {
    if (output.hidden) continue;
    const Value count = output.count ? (*this)[outputs[*output.count].value] : Value{};
    target_.output(output.name, (*this)[output.value], count);
  }
}

}  // namespace weft

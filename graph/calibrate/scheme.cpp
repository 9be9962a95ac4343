#include "graph/calibrate/scheme.hpp"

#include <algorithm>
#include <set>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/resize.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/message.hpp"
#include "graph/builtin_node.hpp"
#include "graph/layer_node.hpp"
#include "graph/passes/as_binary.hpp"
#include "graph/passes/fold_batch_norm.hpp"
#include "graph/passes/integers/moves.hpp"
#include "graph/passes/resolve_hints.hpp"
#include "graph/rewrite/copier.hpp"
#include "graph/rewrite/inline_layers.hpp"

namespace weft::calibrate {
namespace {

using Names = std::set<std::string>;

Names names_to_keep(const Network& network, const std::vector<std::string>& wanted) {
  Names names;
  for (const std::string& word : wanted) {
    bool found = false;
    for (const NodeRecord& record : network.nodes) {
      const bool is_type = std::ranges::count(record.operators, word) > 0 ||
                           (!word.empty() && record.layer_type == word);
      if (!is_type && record.names.front() != word) continue;
      names.insert(record.names.front());
      found = true;
    }
    require(found, "the graph has no node or operator \"{}\" to keep in float", word);
  }
  return names;
}

// A convolution that has taken a batch norm in is still a convolution, and is kept if that is.
Graph folded(const Graph& graph, Names& kept) {
  GraphState source = GraphState::of(inline_layers(graph));
  std::map<std::string, std::string> layer_types;
  for (NodeRecord& record : source.network.nodes) {
    resolve_hint(record, source.network);
    layer_types.emplace(record.names.front(), record.layer_type);
  }
  fold_batch_norm(source.network);
  Graph result;
  GraphCopier copier(source, result);
  for (NodeRecord& record : source.network.nodes) {
    if (record.operators.size() > 1 && descriptor_of<Conv>(*record.node)) {
      record.operators.resize(1);
      record.layer_type = layer_types[record.names.front()];
    }
    for (const std::string& name : record.names) {
      if (kept.contains(name)) kept.insert(record.names.front());
    }
    copier.copy(record);
  }
  copier.finish();
  return result;
}

bool is_constant(const Operand& operand) { return operand.constant != nullptr; }

Role product_role(const Epilogue& epilogue, Operands inputs) {
  const bool has_weights =
      std::ranges::all_of(inputs.subspan(1), is_constant) && inputs[1].count() > 0;
  return is_empty(epilogue) && has_weights ? Role::PRODUCT : Role::FLOAT;
}

Role chain_role(const Elementwise& chain) {
  using enum ElementOp;
  if (chain.steps.size() != 1) return Role::FLOAT;
  const Elementwise::Step& step = chain.steps.front();
  if (step.op == RELU || (step.op == CLAMP && step.alpha <= 0 && step.beta >= 0))
    return Role::CLAMPS;
  return step.op == ADD || step.op == SUB || step.op == MUL ? Role::COMPUTES : Role::FLOAT;
}

Role role_of(const INode& node, Operands inputs) {
  using enum Role;
  if (const auto* op = descriptor_of<Conv>(node)) return product_role(op->epilogue, inputs);
  if (const auto* op = descriptor_of<MatMul>(node)) {
    return inputs[1].rank() == 2 ? product_role(op->epilogue, inputs) : FLOAT;
  }
  if (const std::optional<integers::Move> move = integers::as_move(node, inputs)) {
    const bool adds_values = move->fill.value_or(0) != 0 ||
                             std::ranges::any_of(inputs.first(move->operands), is_constant);
    return adds_values ? FLOAT : MOVES;
  }
  if (std::ranges::any_of(inputs, is_constant)) return FLOAT;
  if (const auto* op = descriptor_of<Elementwise>(node)) return chain_role(*op);
  if (const auto* op = descriptor_of<Pool>(node))
    return op->kind == PoolKind::AVERAGE ? COMPUTES : FLOAT;
  if (const auto* op = descriptor_of<Reduce>(node))
    return op->kind == Reduction::MEAN ? COMPUTES : FLOAT;
  // Its kernel for codes keeps their scale, which suits a blend of them too.
  const auto* resize = descriptor_of<Resize>(node);
  return resize && resize->interpolation == Interpolation::BILINEAR && resize->outside == 0 ? MOVES
                                                                                            : FLOAT;
}

bool quantizes(const NodeRecord& record) {
  return std::ranges::count(record.operators, "quantize") > 0;
}

// Codes around a layer are right whatever other shapes make of it, but its weights are out of
// reach.
Role layer_role(const NodeRecord& record, const BuiltLayer& built) {
  bool moves = true;
  for (const NodeRecord& inner : built.network().nodes) {
    const Role role = role_of(*inner.node, built.network().operands_of(inner));
    require(
        role != Role::PRODUCT,
        "node \"{}\" is built anew for each shape, so its weights cannot be quantised; give the "
        "inputs fixed shapes, or keep it in float",
        record.names.front());
    moves = moves && role == Role::MOVES;
  }
  return moves ? Role::MOVES : Role::FLOAT;
}

}  // namespace

Scheme::Scheme(const Graph& graph, const std::vector<std::string>& keep_float)
    : kept_(names_to_keep(GraphState::of(graph).network, keep_float)),
      graph_(folded(graph, kept_)),
      varies_(varying_values(this->graph())),
      producers_(network().producers()),
      uses_(network().use_counts()),
      values_(network().values.size()) {
  for (const NodeRecord& record : network().nodes) roles_.push_back(first_role(record));
  first_roles_ = roles_;
  require(std::ranges::count(roles_, Role::PRODUCT) > 0,
          "there is nothing to quantise: no convolution or product has constant float32 weights");
  find_tables();
  keep_nodes_that_get_codes();
  keep_nodes_that_give_codes();
  share_scales();
}

bool Scheme::is_activation(ValueId id) const {
  const Operand& value = network().values[id];
  return value.type == DataType::F32 && !value.constant && !graph().is_example(id);
}

Role Scheme::source_role(ValueId id) const {
  return producers_[id] < 0 ? Role::FLOAT : roles_[producers_[id]];
}

bool Scheme::may_change(const NodeRecord& record) const {
  const auto is_activation = [&](ValueId id) { return this->is_activation(id); };
  return !kept_.contains(record.names.front()) && !record.outputs.empty() &&
         is_activation(record.outputs[0]) && std::ranges::any_of(record.inputs, is_activation);
}

bool Scheme::is_fixed(ValueId id) const { return network().values[id].constant && !varies_[id]; }

Role Scheme::first_role(const NodeRecord& record) const {
  if (!may_change(record)) return Role::FLOAT;
  if (is_bias(record)) return Role::COMPUTES;
  if (!is_activation(record.inputs[0])) return Role::FLOAT;
  const std::vector<Operand> operands = network().operands_of(record);
  if (const LayerNode* layer = LayerNode::of(*record.node)) {
    const Role role = layer_role(record, *layer->build(operands));
    return record.outputs.size() == 1 ? role : Role::FLOAT;
  }
  const Role role = role_of(*record.node, operands);
  if (role != Role::PRODUCT) return role;
  // Weights that are codes already get new ones only where nothing else is quantised.
  if (codes_of(operands[1].constant) && std::ranges::any_of(network().nodes, quantizes))
    return Role::FLOAT;
  const bool has_weights = std::all_of(record.inputs.begin() + 1, record.inputs.end(),
                                       [&](ValueId id) { return is_fixed(id); });
  return has_weights ? role : Role::FLOAT;
}

// ONNX writes a fully connected layer of more than two axes as a product and a sum.
bool Scheme::is_bias(const NodeRecord& record) const {
  const auto step = as_binary(*record.node);
  if (!step || step->op != ElementOp::ADD) return false;
  const int first = is_fixed(record.inputs[0]) ? 1 : 0;
  const ValueId sums = record.inputs[first];
  const ValueId bias = record.inputs[1 - first];
  return source_role(sums) == Role::PRODUCT && uses_[sums] == 1 && is_fixed(bias) &&
         is_any_of<MatMul>(*network().nodes[producers_[sums]].node) &&
         network().values[bias].shape == Shape{network().values[sums].shape[-1]};
}

// Element-wise nodes that depend on one tensor alone, as x sigmoid(x) does, are one table.
void Scheme::find_tables() {
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    const NodeRecord& record = network().nodes[i];
    if (!may_change(record) || !is_any_of<Elementwise>(*record.node)) continue;
    std::set<ValueId> sources;
    for (const ValueId id : record.inputs) {
      if (is_fixed(id) && network().values[id].count() == 1) continue;
      sources.insert(table_sources_.contains(id) ? table_sources_[id] : id);
    }
    const ValueId source = *sources.begin();
    if (sources.size() > 1 || (roles_[i] == Role::CLAMPS && source == record.inputs[0])) continue;
    table_sources_[record.outputs[0]] = source;
    roles_[i] = Role::COMPUTES;
  }
}

// Codes are at hand where an integer node gives them, or a product needs them anyway.
void Scheme::keep_nodes_that_get_codes() {
  std::vector<bool> at_hand(values_.size());
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    if (roles_[i] == Role::PRODUCT) at_hand[network().nodes[i].inputs[0]] = true;
  }
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    const NodeRecord& record = network().nodes[i];
    for (const ValueId id : record.inputs) {
      if (is_activation(id) && !at_hand[id]) roles_[i] = Role::FLOAT;
    }
    if (roles_[i] != Role::FLOAT) at_hand[record.outputs[0]] = true;
  }
}

// What follows the last product stays in float, which that product can give at no cost.
void Scheme::keep_nodes_that_give_codes() {
  for (std::size_t i = roles_.size(); i-- > 0;) {
    const NodeRecord& record = network().nodes[i];
    Role& role = roles_[i];
    if (role == Role::FLOAT) continue;
    const ValuePlan result = values_[record.outputs[0]];
    if (role != Role::PRODUCT && !result.has_codes && !result.is_inner) {
      role = Role::FLOAT;
      continue;
    }
    const bool keeps_order =
        role == Role::MOVES && !is_any_of<Resize>(*record.node) && !LayerNode::of(*record.node);
    const bool is_table = table_sources_.contains(record.outputs[0]);
    for (const ValueId id : record.inputs) {
      if (!is_activation(id)) continue;
      ValuePlan& value = values_[id];
      value.is_clamped =
          uses_[id] == 1 && (role == Role::CLAMPS || (keeps_order && result.is_clamped));
      const bool is_sum = source_role(id) == Role::PRODUCT || source_role(id) == Role::COMPUTES;
      const bool is_inner = (role == Role::CLAMPS && value.is_clamped && is_sum) ||
                            (is_table && table_sources_.contains(id)) || is_bias(record);
      value.has_codes = value.has_codes || !is_inner;
      value.is_inner = !value.has_codes;
    }
  }
}

void Scheme::share_scales() {
  for (ValueId id = 0; id < std::ssize(values_); ++id) values_[id].leader = id;
  const auto leader_of = [&](ValueId id) {
    while (values_[id].leader != id) id = values_[id].leader;
    return id;
  };
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    const NodeRecord& record = network().nodes[i];
    for (const ValueId id : record.inputs) {
      const bool shares = roles_[i] == Role::MOVES || values_[id].is_clamped;
      if (shares && is_activation(id)) values_[leader_of(record.outputs[0])].leader = leader_of(id);
    }
  }
  for (ValueId id = 0; id < std::ssize(values_); ++id) values_[id].leader = leader_of(id);
}

}  // namespace weft::calibrate

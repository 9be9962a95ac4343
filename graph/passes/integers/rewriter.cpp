#include "graph/passes/integers/rewriter.hpp"

#include <algorithm>
#include <utility>

#include <weft/operators/reshape.hpp>

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "graph/conversion_node.hpp"
#include "graph/fused_names.hpp"
#include "graph/passes/integers/relabel.hpp"
#include "graph/passes/prune.hpp"

namespace weft::integers {

Rewriter::Rewriter(Network& network, const GraphContext& context, ConstantPool& pool)
    : network_(network),
      context_(context),
      pool_(pool),
      producers_(network.producers()),
      readers_(network.use_counts()),
      originals_(std::exchange(network.nodes, {})) {
  for (const NodeRecord& record : originals_) {
    if (!record.outputs.empty()) continue;
    for (const ValueId id : record.inputs) --readers_[id];
  }
}

const NodeRecord* Rewriter::producer_of(ValueId id) const {
  return producers_[id] >= 0 ? &originals_[producers_[id]] : nullptr;
}

void Rewriter::keep(NodeRecord record) {
  for (ValueId& id : record.inputs) id = successor_of(id);
  network_.nodes.push_back(std::move(record));
}

// Values that cross a split must keep their ids.
void Rewriter::replace(const NodeRecord& record, ValueId result) {
  const ValueId old = record.outputs[0];
  const bool crosses =
      network_.rest && std::ranges::count(network_.outputs, old, &OutputRecord::value) > 0;
  if (crosses || value(old).quantization != value(result).quantization) {
    add_relabel(record, result, old);
    relabellings_.emplace(old, result);
  } else {
    successors_[old] = result;
  }
}

MaybeId Rewriter::emit(const NodeRecord& origin, std::shared_ptr<const INode> node, Ids inputs) {
  NodeRecord record = origin;
  record.node = std::move(node);
  record.inputs = std::move(inputs);
  for (ValueId& id : record.inputs) id = successor_of(id);
  Signature signature{operands_of(record), {}};
  try {
    signature.outputs = record.node->infer_outputs(signature.inputs);
  } catch (const Error& error) {
    pass_on_fault(error);
    return {};
  }
  if (!record.node->select_kernel(context_, {TargetHint::CPU}, signature)) return {};
  record.operators = {record.node->describe().type};
  record.outputs = {network_.add_value(signature.outputs[0].row_major())};
  push(std::move(record));
  return network_.nodes.back().outputs[0];
}

// A transpose is passed over, since it may yet meet its inverse.
void Rewriter::take_in(ValueId result, const NodeRecord& later) {
  const NodeRecord* last = emitter_of(result);
  if (last == nullptr) return;
  if (is_any_of<Transpose>(*last->node) && emitter_of(last->inputs[0])) result = last->inputs[0];
  NodeRecord& step = network_.nodes[emitters_.at(result)];
  const std::vector<std::string> earlier = std::exchange(step.names, later.names);
  prepend_names(earlier, step.names);
  if (IConversionNode::of(*later.node) == nullptr) {
    step.operators.insert(step.operators.end(), later.operators.begin(), later.operators.end());
  }
  TargetHint& target = step.hints.target;
  if (target == TargetHint::DONT_CARE) target = later.hints.target;
  if (later.hints.target != TargetHint::DONT_CARE && later.hints.target != target) {
    step.add_note(message("\"{}\" is not on {}: it is a part of this integer step",
                          later.names.back(), later.hints.target));
  }
}

ValueId Rewriter::labelled(ValueId id, const Quantization& quantization, const NodeRecord& reader) {
  id = successor_of(id);
  for (auto [known, last] = relabellings_.equal_range(id); known != last; ++known) {
    if (value(known->second).quantization == quantization) return known->second;
  }
  const Operand codes = value(id);
  if (codes.quantization == quantization) return id;
  const ValueId twin = network_.add_value(TensorInfo(codes.type, codes.shape, quantization));
  add_relabel(reader, id, twin);
  return relabellings_.emplace(id, twin)->second;
}

ValueId Rewriter::add_constant(const Tensor& tensor) {
  const auto constant = std::make_shared<const Constant>(tensor);
  return network_.add_value({constants_.emplace_back(pool_.share(constant))});
}

std::vector<SharedConstant> Rewriter::finish() {
  for (OutputRecord& output : network_.outputs) output.value = successor_of(output.value);
  if (network_.rest) {
    Network rest = *network_.rest;
    rest.built_nodes = network_.built_nodes;
    network_.rest = std::make_shared<const Network>(std::move(rest));
  }
  prune(network_);
  return std::move(constants_);
}

const NodeRecord* Rewriter::emitter_of(ValueId id) const {
  return emitters_.contains(id) ? &network_.nodes[emitters_.at(id)] : nullptr;
}

void Rewriter::add_relabel(const NodeRecord& origin, ValueId from, ValueId to) {
  push({.node = std::make_shared<const Relabel>(value(to).quantization),
        .inputs = {from},
        .outputs = {to},
        .guid = 0,
        .names = origin.names,
        .operators = {"relabel"},
        .hints = origin.hints});
}

void Rewriter::push(NodeRecord record) {
  record.guid = network_.next_built_guid();
  record.hints.precision = Precision::F32;
  emitters_[record.outputs[0]] = network_.nodes.size();
  network_.nodes.push_back(std::move(record));
}

}  // namespace weft::integers

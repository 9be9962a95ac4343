#include "graph/passes/skip_index_casts.hpp"

#include <numeric>

#include <weft/operators/gather.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/scatter.hpp>
#include <weft/operators/typed.hpp>

#include "graph/builtin_node.hpp"

namespace weft {
namespace {

bool only_rearranges(const INode& node) { return is_any_of<Reshape, Transpose>(node); }

bool reads_indices(const INode& node, std::size_t slot) {
  return slot == 1 && is_any_of<Gather, GatherElements, GatherNd, ScatterElements, ScatterNd>(node);
}

// By value: whether its type matters to a reader.
std::vector<bool> types_needed(const Network& network) {
  std::vector<bool> needed(network.values.size());
  for (const OutputRecord& output : network.outputs) needed[output.value] = true;
  for (auto record = network.nodes.rbegin(); record != network.nodes.rend(); ++record) {
    if (only_rearranges(*record->node) && !needed[record->outputs[0]]) continue;
    for (std::size_t slot = 0; slot < record->inputs.size(); ++slot) {
      if (!reads_indices(*record->node, slot)) needed[record->inputs[slot]] = true;
    }
  }
  return needed;
}

bool widens_indices(const Network& network, const NodeRecord& record) {
  const auto* typed = descriptor_of<TypedElementwise>(*record.node);
  if (typed == nullptr || typed->op != TypedOp::CAST || typed->type != DataType::I64) return false;
  const TensorInfo& input = network.values[record.inputs[0]];
  return input.type == DataType::I32 && !input.quantization &&
         record.hints.target != TargetHint::REFERENCE;
}

}  // namespace

void skip_index_casts(Network& network) {
  const std::vector<bool> needed = types_needed(network);
  std::vector<ValueId> stand_ins(network.values.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  for (NodeRecord& record : network.nodes) {
    for (ValueId& id : record.inputs) id = stand_ins[id];
    if (only_rearranges(*record.node) && !needed[record.outputs[0]]) {
      network.values[record.outputs[0]].type = network.values[record.inputs[0]].type;
    } else if (widens_indices(network, record) && !needed[record.outputs[0]]) {
      stand_ins[record.outputs[0]] = record.inputs[0];
      record.node = nullptr;
    }
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

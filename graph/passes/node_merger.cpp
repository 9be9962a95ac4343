#include "graph/passes/node_merger.hpp"

#include <weft/operators/concat.hpp>
#include <weft/operators/reshape.hpp>

#include "compute/reduce/reduce.hpp"
#include "graph/fused_names.hpp"
#include "graph/passes/as_binary.hpp"

namespace weft {
namespace {

// Whether it exchanges axes 1 and 2 only.
bool swaps_groups(const Transpose* transpose) {
  if (transpose == nullptr || transpose->order.rank() < 3) return false;
  for (int axis = 0; axis < transpose->order.rank(); ++axis) {
    if (transpose->order[axis] != (axis == 1 || axis == 2 ? 3 - axis : axis)) return false;
  }
  return true;
}

}  // namespace

NodeMerger::NodeMerger(Network& network, TargetHint target)
    : network_(network),
      target_(target),
      uses_(network.use_counts()),
      producers_(network.producers()),
      readers_(network.values.size()) {
  for (NodeRecord& record : network.nodes) {
    for (const ValueId id : record.inputs) readers_[id].push_back(&record);
  }
}

NodeRecord* NodeMerger::producer(ValueId id) const {
  return producers_[id] < 0 ? nullptr : &network_.nodes[producers_[id]];
}

NodeRecord* NodeMerger::sole_reader(ValueId id) const {
  return uses(id) == 1 && !readers_[id].empty() ? readers_[id].front() : nullptr;
}

bool NodeMerger::is_global_mean(const NodeRecord* record) const {
  const Reduce* reduce = as<Reduce>(record);
  return reduce != nullptr && reduce->kind == Reduction::MEAN &&
         network_.values[record->inputs[0]].rank() == 4 &&
         reduce::reduced_axes(*reduce, 4) == 0b1100;
}

bool NodeMerger::is_product(const NodeRecord* record) const {
  if (as<Elementwise>(record) == nullptr) return false;
  const auto step = as_binary(*record->node);
  return step && step->op == ElementOp::MUL;
}

std::optional<ShuffleNodes> NodeMerger::shuffle_after(const NodeRecord& conv) const {
  NodeRecord* concat = sole_reader(conv.outputs[0]);
  if (as<Concat>(concat) == nullptr || concat->inputs.size() != 2) return std::nullopt;
  NodeRecord* grouping = sole_reader(concat->outputs[0]);
  if (as<Reshape>(grouping) == nullptr) return std::nullopt;
  NodeRecord* transpose = sole_reader(grouping->outputs[0]);
  if (!swaps_groups(as<Transpose>(transpose))) return std::nullopt;
  NodeRecord* reshape = sole_reader(transpose->outputs[0]);
  if (as<Reshape>(reshape) == nullptr) return std::nullopt;

  const Operands values = network_.values;
  const Shape& half = values[conv.outputs[0]].shape;
  const Shape& whole = values[concat->outputs[0]].shape;
  if (concat->inputs[1] != conv.outputs[0] || values[concat->inputs[0]].shape != half ||
      whole[1] != 2 * half[1] || values[reshape->outputs[0]].shape != whole ||
      values[grouping->outputs[0]].shape.slice(0, 3) != Shape{half[0], 2, half[1]}) {
    return std::nullopt;
  }
  return ShuffleNodes{concat->inputs[0], {concat, grouping, transpose, reshape}};
}

double NodeMerger::operations_of(const std::vector<NodeRecord*>& members) const {
  double operations = 0;
  for (const NodeRecord* member : members)
    operations += member->node->operations(network_.signature_of(*member));
  return operations;
}

void NodeMerger::replace(const std::vector<NodeRecord*>& members, NodeRecord& at,
                         std::shared_ptr<const INode> node, std::vector<ValueId> inputs,
                         std::vector<ValueId> outputs) {
  NodeRecord merged{
      std::move(node), std::move(inputs), std::move(outputs), members.back()->guid, {}, {},
      at.hints};
  for (NodeRecord* member : members) {
    if (!merged.names.empty()) prepend_names(merged.names, member->names);
    merged.names = member->names;
    merged.operators.insert(merged.operators.end(), member->operators.begin(),
                            member->operators.end());
    if (merged.note.find(member->note) == std::string::npos) merged.add_note(member->note);
    member->node = nullptr;
  }
  at = std::move(merged);
}

}  // namespace weft

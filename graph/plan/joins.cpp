#include "graph/plan/joins.hpp"

#include <algorithm>

#include <weft/operators/concat.hpp>

#include "graph/builtin_node.hpp"
#include "graph/select.hpp"

namespace weft {
namespace {

int axis_of(const NodeRecord& join) {
  return static_cast<int>(descriptor_of<Concat>(*join.node)->axis);
}

// Whether only the output's strides differ.
bool runs_alike(const Selection& first, const Selection& second) {
  return first.kernel == second.kernel &&
         std::ranges::equal(first.signature.inputs, second.signature.inputs,
                            &TensorInfo::same_layout);
}

}  // namespace

Joins::Joins(const Network& network, const GraphContext& context, ScheduleBuilder& builder)
    : network_(network), context_(context), builder_(builder) {
  const std::vector<int> uses = network.use_counts();
  // The caller's memory would need a copy in any case.
  std::vector<bool> is_output(network.values.size());
  for (const OutputRecord& output : network.outputs) is_output[output.value] = true;
  for (const NodeRecord& record : network.nodes) {
    if (descriptor_of<Concat>(*record.node) == nullptr || is_output[record.outputs[0]] ||
        record.hints.target == TargetHint::REFERENCE) {
      continue;
    }
    std::int64_t start = 0;
    for (std::size_t index = 0; index < record.inputs.size(); ++index) {
      const ValueId id = record.inputs[index];
      if (uses[id] == 1) parts_[id] = {&record, index};
      starts_[&record].push_back(start);
      start += network.values[id].shape[axis_of(record)];
    }
  }
}

std::optional<Placed> Joins::place_part(const NodeRecord& record, std::size_t slot,
                                        Selection& selection) {
  const auto found = parts_.find(record.outputs[slot]);
  if (found == parts_.end()) return std::nullopt;
  const auto [join, index] = found->second;
  if (join->hints.target != record.hints.target) return std::nullopt;

  const TensorInfo& alone = selection.signature.outputs[slot];
  const std::optional<Placed> whole = whole_of(*join);
  const TensorInfo layout =
      whole ? whole->info : network_.values[join->outputs[0]].in_order(alone.axis_order());
  Signature offer = selection.signature;
  offer.convolution = record.hints.convolution;
  offer.outputs[slot].strides = layout.strides;
  Selection inside = select_for(*record.node, context_, record.hints, offer);
  if (!inside || !runs_alike(selection, inside) ||
      !std::ranges::equal(inside.signature.outputs, offer.outputs, &TensorInfo::same_layout)) {
    return std::nullopt;
  }
  selection = std::move(inside);
  if (!whole) wholes_[join] = builder_.temporary(layout, space_of(record.hints.target));
  return part_of(*join, index);
}

std::optional<Placed> Joins::whole_of(const NodeRecord& record) const {
  const auto found = wholes_.find(&record);
  return found == wholes_.end() ? std::nullopt : std::optional(found->second);
}

Placed Joins::part_of(const NodeRecord& record, std::size_t index) const {
  Placed part = wholes_.at(&record);
  const std::int64_t offset = starts_.at(&record)[index] * part.info.strides[axis_of(record)];
  part.at.offset += offset * static_cast<std::int64_t>(size_of(part.info.type));
  part.info = network_.values[record.inputs[index]].with_strides(part.info.strides);
  return part;
}

}  // namespace weft

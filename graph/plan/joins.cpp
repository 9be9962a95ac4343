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

bool begins_with(const NodeRecord& join, const NodeRecord& shorter) {
  return axis_of(join) == axis_of(shorter) && join.hints.target == shorter.hints.target &&
         std::ranges::mismatch(join.inputs, shorter.inputs).in2 == shorter.inputs.end();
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
  std::map<ValueId, const NodeRecord*> last_from;                    // By its first input.
  std::map<std::pair<const NodeRecord*, std::size_t>, int> readers;  // Of each part.
  for (auto record = network.nodes.rbegin(); record != network.nodes.rend(); ++record) {
    if (descriptor_of<Concat>(*record->node) == nullptr || is_output[record->outputs[0]] ||
        record->hints.target == TargetHint::REFERENCE) {
      continue;
    }
    const NodeRecord* const last = last_from.try_emplace(record->inputs[0], &*record).first->second;
    const NodeRecord* const outer = begins_with(*last, *record) ? last : &*record;
    Join& join = joins_[&*record] = {outer->outputs[0]};
    std::int64_t start = 0;
    for (std::size_t index = 0; index < record->inputs.size(); ++index) {
      const ValueId id = record->inputs[index];
      if (++readers[{outer, index}] == uses[id]) parts_[id] = {&*record, index};
      join.starts.push_back(start);
      start += network.values[id].shape[axis_of(*record)];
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
  const auto whole = wholes_.find(joins_.at(join).outer);
  const bool is_first = whole == wholes_.end();
  const TensorInfo layout =
      is_first ? network_.values[joins_.at(join).outer].in_order(alone.axis_order())
               : whole->second.info;
  Signature offer = selection.signature;
  offer.convolution = record.hints.convolution;
  offer.outputs[slot].strides = layout.strides;
  Selection inside = select_for(*record.node, context_, record.hints, offer);
  if (!inside || !runs_alike(selection, inside) ||
      !std::ranges::equal(inside.signature.outputs, offer.outputs, &TensorInfo::same_layout)) {
    return std::nullopt;
  }
  selection = std::move(inside);
  if (is_first) {
    const Placed fresh = builder_.temporary(layout, space_of(record.hints.target));
    wholes_[joins_.at(join).outer] = fresh;
    unfinished_.insert(fresh.at.block);
  }
  return part_of(*join, index);
}

std::optional<Placed> Joins::whole_of(const NodeRecord& record) const {
  const auto join = joins_.find(&record);
  if (join == joins_.end() || !wholes_.contains(join->second.outer)) return std::nullopt;
  Placed whole = wholes_.at(join->second.outer);
  whole.info = network_.values[record.outputs[0]].with_strides(whole.info.strides);
  return whole;
}

void Joins::finish(const NodeRecord& record) {
  const ValueId outer = joins_.at(&record).outer;
  if (outer == record.outputs[0]) unfinished_.erase(wholes_.at(outer).at.block);
}

Placed Joins::part_of(const NodeRecord& record, std::size_t index) const {
  const Join& join = joins_.at(&record);
  Placed part = wholes_.at(join.outer);
  const std::int64_t offset = join.starts[index] * part.info.strides[axis_of(record)];
  part.at.offset += offset * static_cast<std::int64_t>(size_of(part.info.type));
  part.info = network_.values[record.inputs[index]].with_strides(part.info.strides);
  return part;
}

}  // namespace weft

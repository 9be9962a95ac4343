#include "graph/passes/launches/merger.hpp"

#include <algorithm>

#include "compute/reduce/reduce.hpp"
#include "graph/fused_names.hpp"
#include "graph/passes/merged_node.hpp"

namespace weft {

Merger::Merger(Network& network, const opencl::Device& device)
    : network_(network),
      device_(device),
      uses_(network.use_counts()),
      producers_(network.producers()),
      readers_(network.values.size()) {
  for (NodeRecord& record : network.nodes) {
    for (const ValueId id : record.inputs) readers_[id].push_back(&record);
  }
}

NodeRecord* Merger::producer(ValueId id) const {
  return producers_[id] < 0 ? nullptr : &network_.nodes[producers_[id]];
}

NodeRecord* Merger::sole_reader(ValueId id) const {
  return uses(id) == 1 && !readers_[id].empty() ? readers_[id].front() : nullptr;
}

bool Merger::is_global_mean(const NodeRecord* record) const {
  const Reduce* reduce = as<Reduce>(record);
  return reduce != nullptr && reduce->kind == Reduction::MEAN &&
         network_.values[record->inputs[0]].rank() == 4 &&
         reduce::reduced_axes(*reduce, 4) == 0b1100;
}

opencl::dense::Member Merger::member(const NodeRecord& record) const {
  return {*as<Conv>(&record), network_.signature_of(record)};
}

void Merger::merge(const std::vector<NodeRecord*>& members, NodeRecord& at,
                   opencl::dense::Fusion fusion, std::vector<ValueId> inputs,
                   std::vector<ValueId> outputs) {
  NodeRecord merged{nullptr, std::move(inputs), std::move(outputs), members.back()->guid, {},
                    {},      at.hints};
  double operations = 0;
  for (NodeRecord* member : members) {
    operations += member->node->operations(network_.signature_of(*member));
    if (!merged.names.empty()) prepend_names(merged.names, member->names);
    merged.names = member->names;
    merged.operators.insert(merged.operators.end(), member->operators.begin(),
                            member->operators.end());
    if (merged.note.find(member->note) == std::string::npos) merged.add_note(member->note);
    member->node = nullptr;
  }
  merged.node = std::make_shared<MergedNode<opencl::dense::Fusion>>(std::move(fusion), operations);
  at = std::move(merged);
}

}  // namespace weft

#include "graph/passes/fuse.hpp"

#include <algorithm>

#include "graph/select.hpp"

namespace weft {

bool may_fuse(const Network& network, const NodeRecord& earlier, const NodeRecord& later) {
  const TensorInfo& between = network.values[earlier.outputs[0]];
  const TensorInfo& result = network.values[later.outputs[0]];
  return earlier.hints.target == later.hints.target &&
         later.hints.target != TargetHint::REFERENCE &&
         earlier.hints.precision == later.hints.precision && is_float(between.type) &&
         between.type == result.type && between.shape == result.shape;
}

bool try_fuse(const Network& network, const GraphContext& context, NodeRecord& earlier,
              NodeRecord& later, std::unique_ptr<INode> fused, std::vector<ValueId> inputs) {
  Signature signature{
      {}, {network.values[later.outputs[0]]}, earlier.hints.convolution, earlier.hints.precision};
  for (const ValueId id : inputs) signature.inputs.push_back(network.values[id]);
  if (!select_for(*fused, context, earlier.hints, std::move(signature))) return false;
  absorb(earlier, later, std::move(fused), std::move(inputs));
  return true;
}

FusedInputs::FusedInputs(const NodeRecord& earlier, const NodeRecord& later) {
  for (const NodeRecord* record : {&earlier, &later}) {
    for (const ValueId id : record->inputs) {
      if (id != earlier.outputs[0] && std::ranges::count(values, id) == 0) values.push_back(id);
    }
  }
}

std::vector<int> FusedInputs::numbers_of(const NodeRecord& record, int between) const {
  std::vector<int> numbers;
  numbers.reserve(record.inputs.size());
  for (const ValueId id : record.inputs) {
    const auto found = std::ranges::find(values, id);
    numbers.push_back(found == values.end() ? between : static_cast<int>(found - values.begin()));
  }
  return numbers;
}

void fuse_with_producers(Network& network, const GraphContext& context,
                         bool (*is_wanted)(const INode&),
                         bool (*fuse_pair)(const Network&, const GraphContext&, NodeRecord& earlier,
                                           NodeRecord& later)) {
  std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  const auto count_uses = [&](const std::vector<ValueId>& ids, int change) {
    for (const ValueId id : ids) uses[id] += change;
  };
  const auto take_in_a_producer = [&](NodeRecord& later) {
    const std::vector<ValueId> inputs = later.inputs;
    for (const ValueId id : inputs) {
      if (producers[id] < 0 || uses[id] != std::ranges::count(inputs, id)) continue;
      NodeRecord& earlier = network.nodes[producers[id]];
      if (!fuse_pair(network, context, earlier, later)) continue;
      count_uses(earlier.inputs, -1);
      count_uses(inputs, -1);
      count_uses(later.inputs, 1);
      return true;
    }
    return false;
  };
  for (NodeRecord& later : network.nodes) {
    bool growing = is_wanted(*later.node);
    while (growing) growing = take_in_a_producer(later);
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

#include "graph/passes/split.hpp"

#include <utility>

#include "graph/layer_node.hpp"
#include "graph/passes/prune.hpp"
#include "graph/stow.hpp"

namespace weft {
namespace {

// By value: the name of the input or the node that gives it.
std::vector<const std::string*> sources_in(const Network& network) {
  std::vector<const std::string*> names(network.values.size());
  for (const InputRecord& input : network.inputs) names[input.value] = &input.port.name;
  for (const NodeRecord& record : network.nodes) {
    for (const ValueId id : record.outputs) names[id] = &record.names.back();
  }
  return names;
}

std::vector<bool> values_waited_for(const Network& rest) {
  std::vector<bool> waited_for(rest.values.size());
  for (const NodeRecord& record : rest.nodes) {
    if (const LayerNode* layer = LayerNode::of(*record.node)) {
      for (const ValueId id : layer->values_read(record.inputs)) waited_for[id] = true;
    }
  }
  return waited_for;
}

}  // namespace

void split(Network& network, LargeVector<NodeRecord> waiting) {
  Network rest{.values = network.values,
               .nodes = std::move(waiting),
               .outputs = std::exchange(network.outputs, {}),
               .operator_targets = network.operator_targets,
               .built_nodes = network.built_nodes};
  prune(rest);

  const std::vector<const std::string*> sources = sources_in(network);
  const std::vector<int> uses = rest.use_counts();
  const std::vector<bool> waited_for = values_waited_for(rest);
  for (ValueId id = 0; id < std::ssize(uses); ++id) {
    const Operand& value = rest.values[id];
    if (uses[id] == 0 || sources[id] == nullptr || value.constant) continue;
    const Port port{*sources[id], value, std::vector<std::string>(value.rank())};
    rest.inputs.push_back({port, id, 0, waited_for[id]});
    network.outputs.push_back({port.name, id});
  }
  stow(rest);
  network.rest = std::make_shared<const Network>(std::move(rest));
}

}  // namespace weft

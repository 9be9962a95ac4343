#include "graph/passes/specialize.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "compute/message.hpp"
#include "graph/layer_node.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/passes/prune.hpp"
#include "graph/passes/resolve_hints.hpp"

namespace weft {
namespace {

class Specializer {
 public:
  explicit Specializer(Network& network) : network_(network), successors_(network.values.size()) {
    std::iota(successors_.begin(), successors_.end(), 0);
  }

  void add(NodeRecord record) {
    for (ValueId& id : record.inputs) id = successors_[id];
    const std::vector<Operand> operands = network_.operands_of(record);
    if (const auto* layer = dynamic_cast<const LayerNode*>(record.node.get())) {
      return splice(record, on_behalf_of(record, [&] { return layer->build(operands); }));
    }
    on_behalf_of(record, [&] { network_.set_outputs(record, infer_node(*record.node, operands)); });
    if (record.outputs.empty() || network_.values[record.outputs[0]].constant == nullptr) {
      network_.nodes.push_back(std::move(record));
    }
  }

  ValueId successor_of(ValueId id) const { return successors_[id]; }

 private:
  void splice(const NodeRecord& layer, const BuiltLayer& built) {
    require(built.outputs.size() == layer.outputs.size(), "{} now has {} results; it had {}",
            layer.label(), built.outputs.size(), layer.outputs.size());
    std::map<ValueId, ValueId> outer;
    for (std::size_t i = 0; i < built.inputs.size(); ++i) outer[built.inputs[i]] = layer.inputs[i];
    const auto translate = [&](ValueId id) {
      if (!outer.contains(id)) outer[id] = network_.add_value(built.network().values[id]);
      return outer[id];
    };
    for (NodeRecord record : built.network().nodes) {
      for (ValueId& id : record.inputs) id = translate(id);
      for (ValueId& id : record.outputs) id = translate(id);
      record.guid = --guid_;
      record.names = layer.names;
      record.hints = layer.hints;
      if (layer.own_target) record.own_target = layer.own_target;
      if (!layer.layer_type.empty()) record.layer_type = layer.layer_type;
      resolve_hint(record, network_);
      network_.nodes.push_back(std::move(record));
    }
    for (std::size_t i = 0; i < built.outputs.size(); ++i) {
      successors_[layer.outputs[i]] = translate(built.outputs[i]);
    }
  }

  Network& network_;
  std::vector<ValueId> successors_;  // What stands for each original value now.
  int guid_ = 0;                     // Built nodes count down, apart from those that were added.
};

}  // namespace

void specialize(Network& network) {
  Specializer specializer(network);
  for (NodeRecord& record : std::exchange(network.nodes, {})) specializer.add(std::move(record));
  for (OutputRecord& output : network.outputs)
    output.value = specializer.successor_of(output.value);
  prune(network);
}

}  // namespace weft

#include "graph/passes/specialize.hpp"

#include <algorithm>
#include <utility>

#include "compute/message.hpp"
#include "graph/layer_node.hpp"
#include "graph/passes/brought_pass.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/passes/prune.hpp"
#include "graph/passes/resolve_hints.hpp"
#include "graph/passes/split.hpp"
#include "graph/passes/spread_batches.hpp"

namespace weft {
namespace {

constexpr ValueId kNone = -1;

class Specializer {
 public:
  explicit Specializer(Network& network) : network_(network) {
    for (const int uses : network.use_counts()) fates_.push_back({.uses = uses});
    for (const InputRecord& input : network.inputs) ++fates_[input.value].uses;
  }

  // Shape arithmetic leaves many constants, each of which goes with its last use.
  void take(NodeRecord record) {
    const std::vector<ValueId> inputs = record.inputs;
    add(std::move(record));
    for (const ValueId input : inputs) {
      const ValueId id = successor_of(input);
      if (--fates_[id].uses == 0) network_.values[id].constant = nullptr;
    }
  }

  ValueId successor_of(ValueId id) const {
    return fates_[id].successor == kNone ? id : fates_[id].successor;
  }
  LargeVector<NodeRecord> take_waiting() { return std::move(waiting_); }

 private:
  struct Fate {
    ValueId successor = kNone;  // What stands for the value now, if it was a layer's result.
    bool waits = false;         // Whether it lies behind a split.
    int uses = 0;               // By nodes that are yet to be taken, or that stay.
  };

  void add(NodeRecord record) {
    for (ValueId& id : record.inputs) id = successor_of(id);
    const LayerNode* layer = LayerNode::of(*record.node);
    if (must_wait(record, layer)) {
      for (const ValueId id : record.outputs) fates_[id].waits = true;
      return keep(std::move(record), waiting_);
    }
    const std::vector<Operand> operands = network_.operands_of(record);
    if (layer) return splice(record, *on_behalf_of(record, [&] { return layer->build(operands); }));
    on_behalf_of(record, [&] { network_.set_outputs(record, infer_node(*record.node, operands)); });
    if (record.outputs.empty() || network_.values[record.outputs[0]].constant == nullptr) {
      keep(std::move(record), network_.nodes);
    }
  }

  void keep(NodeRecord record, LargeVector<NodeRecord>& nodes) {
    for (const ValueId id : record.inputs) ++fates_[id].uses;
    nodes.push_back(std::move(record));
  }

  bool must_wait(const NodeRecord& record, const LayerNode* layer) const {
    const auto waits = [&](ValueId id) { return fates_[id].waits; };
    const auto is_computed = [&](ValueId id) { return network_.values[id].constant == nullptr; };
    return std::ranges::any_of(record.inputs, waits) ||
           (layer && std::ranges::any_of(layer->values_read(record.inputs), is_computed));
  }

  // A build may serve several models, and packed weights belong to one.
  static Operand adopted(const Operand& value) {
    return value.constant ? Operand(fresh_copy(value.constant)) : value;
  }

  void splice(const NodeRecord& layer, const BuiltLayer& built) {
    require(built.outputs.size() == layer.outputs.size(), "{} now has {} results; it had {}",
            layer.label(), built.outputs.size(), layer.outputs.size());
    std::vector<ValueId> outer(built.network().values.size(), kNone);
    for (std::size_t i = 0; i < built.inputs.size(); ++i) outer[built.inputs[i]] = layer.inputs[i];
    for (std::size_t i = 0; i < built.outputs.size(); ++i) {
      const ValueId id = built.outputs[i];
      if (outer[id] != kNone) continue;
      outer[id] = layer.outputs[i];
      network_.values[outer[id]] = adopted(built.network().values[id]);
    }
    const auto translate = [&](ValueId id) {
      if (outer[id] != kNone) return outer[id];
      fates_.emplace_back();
      return outer[id] = network_.add_value(adopted(built.network().values[id]));
    };
    for (NodeRecord record : built.network().nodes) {
      for (ValueId& id : record.inputs) id = translate(id);
      for (ValueId& id : record.outputs) id = translate(id);
      inherit(record, layer);
      if (built.state().has_examples()) {
        add(std::move(record));
      } else {
        keep(std::move(record), network_.nodes);
      }
    }
    for (std::size_t i = 0; i < built.outputs.size(); ++i) {
      const ValueId result = successor_of(translate(built.outputs[i]));
      const int uses = std::exchange(fates_[layer.outputs[i]].uses, 0);
      fates_[layer.outputs[i]].successor = result;
      fates_[result].uses += uses;
    }
  }

  void inherit(NodeRecord& record, const NodeRecord& layer) {
    record.guid = network_.next_built_guid();
    spend_memory(layer.names.front().size());
    record.names = layer.names;
    record.hints = layer.hints;
    if (layer.own_target) record.own_target = layer.own_target;
    if (!layer.layer_type.empty()) record.layer_type = layer.layer_type;
    resolve_hint(record, network_);
  }

  Network& network_;
  std::vector<Fate> fates_;  // By value.
  LargeVector<NodeRecord> waiting_;
};

}  // namespace

void specialize(Network& network) {
  Specializer specializer(network);
  for (NodeRecord& record : std::exchange(network.nodes, {})) specializer.take(std::move(record));
  for (OutputRecord& output : network.outputs)
    output.value = specializer.successor_of(output.value);
  LargeVector<NodeRecord> waiting = specializer.take_waiting();
  run_if_brought<spread_batches>(network, waiting);
  if (!waiting.empty()) split(network, std::move(waiting));
  prune(network);
}

}  // namespace weft

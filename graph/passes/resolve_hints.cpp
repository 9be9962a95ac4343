#include "graph/passes/resolve_hints.hpp"

#include <set>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/layer_node.hpp"

namespace weft {
namespace {

void check_operator_types(const Network& network) {
  std::set<std::string> types;
  for (const NodeRecord& record : network.nodes) {
    types.insert(record.operators.begin(), record.operators.end());
    if (!record.layer_type.empty()) types.insert(record.layer_type);
  }
  for (const auto& [type, target] : network.operator_targets) {
    require(types.contains(type), "operator \"{}\" is placed on {}, but the graph has only: {}",
            type, target, join(std::vector(types.begin(), types.end()), ", "));
  }
}

}  // namespace

void resolve_hint(NodeRecord& record, const Network& network) {
  if (LayerNode::of(*record.node) != nullptr) return;
  GraphHints hints = record.hints;
  for (const std::string& type : {record.operators.front(), record.layer_type}) {
    const auto by_type = network.operator_targets.find(type);
    if (by_type != network.operator_targets.end()) hints.target = by_type->second;
  }
  hints.target = record.own_target.value_or(hints.target);

  record.hints = record.node->node_override_hints(hints);
  if (record.hints.target == hints.target) return;
  require(record.hints.target != TargetHint::DONT_CARE,
          "{} overrides the hint {} with DONT_CARE; expected a target", record.label(),
          hints.target);
  if (hints.target != TargetHint::DONT_CARE) {
    record.add_note(message("the node overrides the hint {}", hints.target));
  }
}

void resolve_hints(Network& network, TargetHint context_default) {
  check_operator_types(network);
  for (NodeRecord& record : network.nodes) {
    if (record.hints.target == TargetHint::DONT_CARE) record.hints.target = context_default;
    resolve_hint(record, network);
  }
}

}  // namespace weft

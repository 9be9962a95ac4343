#include "graph/passes/tap.hpp"

#include <utility>

#include "compute/join.hpp"
#include "graph/inspect/report_node.hpp"

namespace weft {

void tap_every_node(Network& network, const DebugSink& sink) {
  const auto shared_sink = std::make_shared<const DebugSink>(sink);
  for (const NodeRecord& record : std::exchange(network.nodes, {})) {
    network.nodes.push_back(record);
    if (record.guid == kUntapped) continue;
    const std::string name = join(record.names, " + ");
    for (int slot = 0; slot < std::ssize(record.outputs); ++slot) {
      network.nodes.push_back({.node = make_report_node(shared_sink, record.guid, name, slot),
                               .inputs = {record.outputs[slot]},
                               .outputs = {},
                               .guid = record.guid,
                               .names = {"tap of " + name},
                               .operators = {"report"},
                               .hints = {TargetHint::CPU}});
    }
  }
}

}  // namespace weft

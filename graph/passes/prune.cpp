#include "graph/passes/prune.hpp"

#include <algorithm>

namespace weft {

void prune(Network& network) {
  std::vector<bool> needed(network.values.size());
  for (const OutputRecord& output : network.outputs) needed[output.value] = true;
  for (auto record = network.nodes.rbegin(); record != network.nodes.rend(); ++record) {
    if (record->outputs.empty() ||
        std::ranges::any_of(record->outputs, [&](ValueId id) -> bool { return needed[id]; })) {
      for (const ValueId id : record->inputs) needed[id] = true;
    } else {
      record->node = nullptr;
    }
  }
  network.erase_absorbed_nodes();
  for (const InputRecord& input : network.inputs) needed[input.value] = true;
  for (std::size_t id = 0; id < needed.size(); ++id) {
    if (!needed[id]) network.values[id].constant = nullptr;
  }
}

}  // namespace weft

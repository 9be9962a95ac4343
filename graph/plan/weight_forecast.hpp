#pragma once

#include <vector>

#include "graph/network.hpp"

namespace weft {

// By node: the size of the constants that it and the nodes after it have yet to pack for the CPU.
inline std::vector<std::size_t> forecast_weights(const Network& network) {
  std::vector<bool> counted(network.values.size());
  std::vector<std::size_t> left(network.nodes.size() + 1);
  for (std::size_t i = 0; i < network.nodes.size(); ++i) {
    if (network.nodes[i].hints.target != TargetHint::CPU) continue;
    for (const ValueId id : network.nodes[i].inputs) {
      const Operand& value = network.values[id];
      if (!value.constant || counted[id] || value.constant->packed_bytes() > 0) continue;
      counted[id] = true;
      left[i] += value.bytes();
    }
  }
  for (std::size_t i = network.nodes.size(); i-- > 0;) left[i] += left[i + 1];
  return left;
}

}  // namespace weft

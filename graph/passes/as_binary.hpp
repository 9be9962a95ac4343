#pragma once

#include <optional>

#include <weft/operators/elementwise.hpp>

#include "graph/builtin_node.hpp"

namespace weft {

// The node's one step, if it is an element-wise function of its two inputs and nothing more.
inline std::optional<Elementwise::Step> as_binary(const INode& node) {
  const auto* chain = descriptor_of<Elementwise>(node);
  if (chain == nullptr || chain->inputs != 2 || chain->steps.size() != 1) return {};
  const Elementwise::Step& step = chain->steps[0];
  return arity(step.op) == 2 && step.x != step.y ? std::optional(step) : std::nullopt;
}

}  // namespace weft

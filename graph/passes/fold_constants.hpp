#pragma once

#include "graph/network.hpp"

namespace weft {

// The outputs of a node whose inputs are all constants; nothing if it has no reference.
std::optional<std::vector<Tensor>> evaluate_constant(const INode& node, Operands inputs,
                                                     const GraphContext& context);

// Replaces each node that reads only constants by its results.
void fold_constants(Network& network, const GraphContext& context);

}  // namespace weft

#pragma once

#include <weft/node.hpp>

namespace weft {

// The outputs of a node whose inputs are all constants; nothing if it has no reference. Large
// ones run on the CPU's kernels.
std::optional<std::vector<Tensor>> evaluate_constant(const INode& node, Operands inputs);

}  // namespace weft

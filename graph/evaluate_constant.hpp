#pragma once

#include <weft/node.hpp>

#include "graph/dequantized.hpp"

namespace weft {

// `infer_outputs`, with every operand and result checked against the limit on memory.
std::vector<TensorInfo> infer_within_limit(const INode& node, Operands inputs);

// The outputs of a node whose inputs are all constants; nothing if it has no reference. Large
// ones run on the CPU's kernels.
std::optional<std::vector<Tensor>> evaluate_constant(const INode& node, Operands inputs);

// The same, but a `dequantize`, and any view of one, is kept as codes.
std::optional<std::vector<SharedConstant>> fold(const INode& node, Operands inputs);

}  // namespace weft

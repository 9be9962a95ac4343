#pragma once

#include <span>

#include "graph/network.hpp"

namespace weft {

// Throws unless fixed axes have their extents, and open axes of one name agree.
void check_input_shapes(std::span<const InputRecord> inputs, std::span<const Shape> shapes);

// Validates a node and gives its outputs: as constants where they follow from constants and shapes.
std::vector<Operand> infer_node(const INode& node, Operands inputs);

// Validates every node again, after the inputs have changed.
void infer_shapes(Network& network);

}  // namespace weft

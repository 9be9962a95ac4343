#pragma once

#include <span>

#include "graph/network.hpp"

namespace weft {

// Throws unless fixed axes have their extents, and open axes of one name agree.
void check_input_shapes(std::span<const InputRecord> inputs, std::span<const Shape> shapes);

// Gives the inputs these shapes, and validates every node again.
void infer_shapes(Network& network, std::span<const Shape> shapes);

}  // namespace weft

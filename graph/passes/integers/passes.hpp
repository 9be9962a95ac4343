// From float nodes between `dequantize` and `quantize` to nodes that work on the codes.
#pragma once

#include "graph/constant_pool.hpp"
#include "graph/network.hpp"

namespace weft {

// Runs before placement, and looks at no hint: what runs in integers, and so every bit of the
// result, is the same on every target. Returns the constants that later plans should share.
std::vector<SharedConstant> use_integers(Network& network, const GraphContext& context,
                                         ConstantPool& pool);

// Moves residual additions and tables into the placed nodes before them, which changes no bit.
void fuse_codes(Network& network, const GraphContext& context);

}  // namespace weft

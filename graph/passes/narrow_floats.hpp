#pragma once

#include "graph/constant_pool.hpp"
#include "graph/network.hpp"

namespace weft {

// Serves the precision hint of placed and fused nodes. Convolutions and products on OpenCL get
// 16-bit tensors, the simple nodes between them keep those, and casts are added at the borders.
// Notes each hint that is not served. Gives the narrowed constants, for the plan to keep in `pool`.
std::vector<std::shared_ptr<const Constant>> narrow_floats(Network& network,
                                                           const GraphContext& context,
                                                           ConstantPool& pool);

}  // namespace weft

#pragma once

#include "graph/constant_pool.hpp"
#include "graph/network.hpp"

namespace weft {

// Moves constant factors for the columns of a matrix product into its constant weights and bias,
// also from behind views: a layer scale, or those of the queries and keys that are cut from one
// projection. Gives the new constants, which the `pool` shares among plans.
std::vector<SharedConstant> fold_scales(Network& network, ConstantPool& pool);

}  // namespace weft

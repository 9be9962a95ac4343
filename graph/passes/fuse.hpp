// Fusion replaces placed nodes by one node that keeps their names. It never spans two targets, and
// leaves the reference alone.
#pragma once

#include "graph/network.hpp"

namespace weft {

// Makes a row that is added to a matrix product its bias.
void fuse_biases(Network& network, const GraphContext& context);

// Merges element-wise nodes into chains.
void fuse_chains(Network& network, const GraphContext& context);

// Moves a residual addition and an activation into the convolution or product before them.
void fuse_epilogues(Network& network, const GraphContext& context);

// Whether `later` may take in `earlier`, given that nothing else reads its result.
bool may_fuse(const Network& network, const NodeRecord& earlier, const NodeRecord& later);

// Absorbs `earlier` into `later` as the node `fused`, unless their target refuses that.
bool try_fuse(const Network& network, const GraphContext& context, NodeRecord& earlier,
              NodeRecord& later, std::unique_ptr<INode> fused, std::vector<ValueId> inputs);

}  // namespace weft

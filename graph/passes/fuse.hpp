// Fusion replaces placed nodes by one node that keeps their names. It never spans two targets, and
// leaves the reference alone.
#pragma once

#include <weft/operators/elementwise.hpp>

#include "graph/network.hpp"

namespace weft {

// Makes a row that is added to a matrix product its bias.
void fuse_biases(Network& network, const GraphContext& context);

// Merges element-wise nodes into chains.
void fuse_chains(Network& network, const GraphContext& context);

// Moves what could be a matrix product's epilogue ahead of the reshapes and transposes between
// them. A residual is viewed the other way round.
void hoist_epilogues(Network& network);

// Moves a residual addition and an activation into the convolution or product before them.
void fuse_epilogues(Network& network, const GraphContext& context);

// On the CPU, finds the least and the greatest element of a tensor in one pass.
void fuse_bounds(Network& network, const GraphContext& context);

// The chain as an epilogue, if it has one input, or begins by adding its two and never reads them
// again.
std::optional<Epilogue> as_epilogue(const Elementwise& chain);

// Whether `later` may take in `earlier`, given that nothing else reads its result.
bool may_fuse(const Network& network, const NodeRecord& earlier, const NodeRecord& later);

// Absorbs `earlier` into `later` as the node `fused`, unless their target refuses that.
bool try_fuse(const Network& network, const GraphContext& context, NodeRecord& earlier,
              NodeRecord& later, std::unique_ptr<INode> fused, std::vector<ValueId> inputs);

// The inputs of two nodes as one: each once, and not the result of `earlier`.
struct FusedInputs {
  std::vector<ValueId> values;

  FusedInputs(const NodeRecord& earlier, const NodeRecord& later);
  // Where the inputs of one of the two are among them; the result of `earlier` is `between`.
  std::vector<int> numbers_of(const NodeRecord& record, int between = 0) const;
};

// Lets each node that `is_wanted` take in, for as long as `fuse_pair` does, the nodes that only it
// reads.
void fuse_with_producers(Network& network, const GraphContext& context,
                         bool (*is_wanted)(const INode&),
                         bool (*fuse_pair)(const Network&, const GraphContext&, NodeRecord& earlier,
                                           NodeRecord& later));

}  // namespace weft

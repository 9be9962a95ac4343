#include "graph/passes/fuse.hpp"

#include "graph/select.hpp"

namespace weft {

bool may_fuse(const Network& network, const NodeRecord& earlier, const NodeRecord& later) {
  const TensorInfo& between = network.values[earlier.outputs[0]];
  const TensorInfo& result = network.values[later.outputs[0]];
  return earlier.hints.target == later.hints.target &&
         later.hints.target != TargetHint::REFERENCE &&
         earlier.hints.precision == later.hints.precision && is_float(between.type) &&
         between.type == result.type && between.shape == result.shape;
}

bool try_fuse(const Network& network, const GraphContext& context, NodeRecord& earlier,
              NodeRecord& later, std::unique_ptr<INode> fused, std::vector<ValueId> inputs) {
  Signature signature{
      {}, {network.values[later.outputs[0]]}, earlier.hints.convolution, earlier.hints.precision};
  for (const ValueId id : inputs) signature.inputs.push_back(network.values[id]);
  if (!select_for(*fused, context, earlier.hints, std::move(signature))) return false;
  absorb(earlier, later, std::move(fused), std::move(inputs));
  return true;
}

}  // namespace weft

#include <weft/operators/matmul.hpp>

#include "compute/dense/epilogue.hpp"
#include "graph/builtin_node.hpp"
#include "graph/passes/as_binary.hpp"
#include "graph/passes/fuse.hpp"

namespace weft {
namespace {

bool takes_as_bias(const Network& network, const NodeRecord& record, const TensorInfo& addend) {
  const MatMul* product = descriptor_of<MatMul>(*record.node);
  if (product == nullptr || record.inputs.size() != 2) return false;
  const TensorInfo& result = network.values[record.outputs[0]];
  return is_empty(product->epilogue) && addend.type == result.type &&
         addend.shape == Shape{result.shape[-1]};
}

}  // namespace

void fuse_biases(Network& network, const GraphContext& context) {
  const std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  for (NodeRecord& sum : network.nodes) {
    const auto step = as_binary(*sum.node);
    if (!step || step->op != ElementOp::ADD) continue;
    const bool bias_first = network.values[sum.inputs[0]].rank() == 1;
    const ValueId result = sum.inputs[bias_first ? 1 : 0];
    const ValueId bias = sum.inputs[bias_first ? 0 : 1];
    if (producers[result] < 0 || uses[result] != 1) continue;
    NodeRecord& product = network.nodes[producers[result]];
    if (takes_as_bias(network, product, network.values[bias]) && may_fuse(network, product, sum)) {
      try_fuse(network, context, product, sum, product.node->clone(),
               {product.inputs[0], product.inputs[1], bias});
    }
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

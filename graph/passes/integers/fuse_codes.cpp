#include <algorithm>

#include <weft/operators/quantized.hpp>

#include "graph/builtin_node.hpp"
#include "graph/passes/fuse.hpp"
#include "graph/passes/integers/passes.hpp"

namespace weft {
namespace {

Lookup composed(const Lookup& first, Lookup second) {
  const std::vector<std::uint8_t> then = second.table;
  std::ranges::transform(first.table, second.table.begin(),
                         [&](std::uint8_t byte) { return then[byte]; });
  return second;
}

// Whether the epilogue could take `later` in.
bool extend(Requantization& epilogue, const INode& later) {
  if (const auto* lookup = descriptor_of<Lookup>(later)) {
    epilogue.activation = epilogue.activation ? composed(*epilogue.activation, *lookup) : *lookup;
    return true;
  }
  const QuantizedArithmetic& sum = *descriptor_of<QuantizedArithmetic>(later);
  if (sum.op != ElementOp::ADD || epilogue.residual || epilogue.activation) return false;
  epilogue.residual = sum.result;
  return true;
}

template <class Product>
std::unique_ptr<INode> extended(Product product, const INode& later) {
  return extend(product.epilogue, later) ? make_node(product) : nullptr;
}

// Null if they cannot be one node.
std::unique_ptr<INode> fused(const INode& earlier, const INode& later) {
  if (const auto* conv = descriptor_of<QuantizedConv>(earlier)) return extended(*conv, later);
  if (const auto* matmul = descriptor_of<QuantizedMatMul>(earlier)) return extended(*matmul, later);
  const auto* first = descriptor_of<Lookup>(earlier);
  const auto* second = descriptor_of<Lookup>(later);
  return first && second ? make_node(composed(*first, *second)) : nullptr;
}

bool fuse_pair(const Network& network, const GraphContext& context, NodeRecord& earlier,
               NodeRecord& later) {
  const auto has_full_shape = [&](ValueId id) {
    return network.values[id].shape == network.values[later.outputs[0]].shape;
  };
  if (earlier.hints.target != later.hints.target || later.hints.target == TargetHint::REFERENCE ||
      !std::ranges::all_of(later.inputs, has_full_shape)) {
    return false;
  }
  std::unique_ptr<INode> node = fused(*earlier.node, *later.node);
  std::vector<ValueId> inputs = earlier.inputs;
  std::ranges::remove_copy(later.inputs, std::back_inserter(inputs), earlier.outputs[0]);
  return node && try_fuse(network, context, earlier, later, std::move(node), inputs);
}

}  // namespace

void fuse_codes(Network& network, const GraphContext& context) {
  const std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  for (NodeRecord& later : network.nodes) {
    if (!is_any_of<Lookup, QuantizedArithmetic>(*later.node)) continue;
    // The fused node runs where `later` stood, so the latest producer moves least.
    std::vector<ValueId> candidates = later.inputs;
    std::ranges::sort(candidates, std::greater{}, [&](ValueId id) { return producers[id]; });
    for (const ValueId id : candidates) {
      if (producers[id] >= 0 && uses[id] == 1 &&
          fuse_pair(network, context, network.nodes[producers[id]], later)) {
        break;
      }
    }
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

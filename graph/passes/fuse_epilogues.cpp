#include <algorithm>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>

#include "graph/builtin_node.hpp"
#include "graph/passes/fuse.hpp"

namespace weft {
namespace {

// Null unless the node is an `Op` whose epilogue is still empty.
template <class Op>
std::unique_ptr<INode> with_epilogue(const INode& node, const Epilogue& epilogue) {
  const Op* op = descriptor_of<Op>(node);
  if (op == nullptr || op->epilogue.residual || !op->epilogue.activation.steps.empty()) {
    return nullptr;
  }
  Op fused = *op;
  fused.epilogue = epilogue;
  return with_descriptor(node, fused);
}

bool fuse_pair(const Network& network, const GraphContext& context, NodeRecord& earlier,
               NodeRecord& later, const Epilogue& epilogue) {
  std::unique_ptr<INode> fused = with_epilogue<Conv>(*earlier.node, epilogue);
  if (!fused) fused = with_epilogue<MatMul>(*earlier.node, epilogue);
  if (!fused || !may_fuse(network, earlier, later)) return false;

  std::vector<ValueId> inputs = earlier.inputs;
  if (epilogue.residual) {
    inputs.push_back(later.inputs[later.inputs[0] == earlier.outputs[0] ? 1 : 0]);
    const TensorInfo& residual = network.values[inputs.back()];
    const TensorInfo& result = network.values[later.outputs[0]];
    if (residual.shape != result.shape || residual.type != result.type) return false;
  }
  return try_fuse(network, context, earlier, later, std::move(fused), inputs);
}

// The most nodes on a path to each value.
std::vector<int> depths_of(const Network& network) {
  std::vector<int> depths(network.values.size());
  for (const NodeRecord& record : network.nodes) {
    int depth = 0;
    for (const ValueId id : record.inputs) depth = std::max(depth, depths[id]);
    for (const ValueId id : record.outputs) depths[id] = depth + 1;
  }
  return depths;
}

}  // namespace

std::optional<Epilogue> as_epilogue(const Elementwise& chain) {
  if (chain.inputs == 1) return Epilogue{false, chain};
  if (chain.inputs != 2 || chain.steps.empty()) return std::nullopt;
  const Elementwise::Step& sum = chain.steps.front();
  if (sum.op != ElementOp::ADD || sum.x == sum.y) return std::nullopt;

  Epilogue epilogue{.residual = true};
  for (Elementwise::Step step : std::span(chain.steps).subspan(1)) {
    step.x = arity(step.op) > 0 ? step.x - 2 : 0;
    step.y = arity(step.op) > 1 ? step.y - 2 : 0;
    if (step.x < 0 || step.y < 0) return std::nullopt;
    epilogue.activation.steps.push_back(step);
  }
  return epilogue;
}

void fuse_epilogues(Network& network, const GraphContext& context) {
  const std::vector<int> uses = network.use_counts();
  const std::vector<int> producers = network.producers();
  const std::vector<int> depths = depths_of(network);
  for (NodeRecord& later : network.nodes) {
    const Elementwise* chain = descriptor_of<Elementwise>(*later.node);
    const std::optional<Epilogue> epilogue = chain ? as_epilogue(*chain) : std::nullopt;
    if (!epilogue) continue;
    // The fused node runs where `later` stood, so the latest producer moves least. On a device the
    // longer branch takes the sum, which leaves a shortcut free to share a launch with its start.
    const bool on_device = later.hints.target == TargetHint::OPENCL;
    std::vector<ValueId> candidates = later.inputs;
    std::ranges::sort(candidates, std::greater{}, [&](ValueId id) {
      return std::pair(on_device ? depths[id] : 0, producers[id]);
    });
    for (const ValueId id : candidates) {
      if (producers[id] >= 0 && uses[id] == 1 &&
          fuse_pair(network, context, network.nodes[producers[id]], later, *epilogue)) {
        break;
      }
    }
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

#include <algorithm>

#include <weft/operators/reduce.hpp>

#include "graph/passes/fuse.hpp"
#include "graph/passes/merged_node.hpp"
#include "kernels_neon/reduce/bounds.hpp"

namespace weft {
namespace {

struct Fusion {
  std::vector<TensorInfo> outputs;
  cpu::Device device;

  Selection select(Signature signature) const {
    return cpu::select_bounds(std::move(signature), device);
  }
};

bool finds_least(const NodeRecord& record) {
  return descriptor_of<Reduce>(*record.node)->kind == Reduction::MIN;
}

bool finds_a_bound(const Network& network, const NodeRecord& record) {
  const Reduce* reduce = descriptor_of<Reduce>(*record.node);
  if (reduce == nullptr || record.hints.target != TargetHint::CPU) return false;
  const TensorInfo& output = network.values[record.outputs[0]];
  return (reduce->kind == Reduction::MIN || reduce->kind == Reduction::MAX) &&
         output.type == DataType::F32 && output.count() == 1;
}

}  // namespace

void fuse_bounds(Network& network, const GraphContext& context) {
  std::vector<NodeRecord*> waiting;  // By the value that they read.
  for (NodeRecord& later : network.nodes) {
    if (!finds_a_bound(network, later)) continue;
    waiting.resize(network.values.size());
    NodeRecord*& earlier = waiting[later.inputs[0]];
    if (earlier == nullptr || finds_least(*earlier) == finds_least(later)) {
      earlier = &later;
      continue;
    }
    // The merged node must run before anything reads the earlier result.
    std::swap(*earlier, later);
    std::vector<ValueId>& outputs = earlier->outputs;
    outputs.insert(finds_least(later) ? outputs.begin() : outputs.end(), later.outputs[0]);
    const Signature signature = network.signature_of(*earlier);
    const double operations = 2 * static_cast<double>(signature.inputs[0].count());
    absorb(later, *earlier,
           std::make_unique<MergedNode<Fusion>>(Fusion{signature.outputs, context.cpu_device()},
                                                operations),
           later.inputs);
    earlier = nullptr;
  }
  network.erase_absorbed_nodes();
}

}  // namespace weft

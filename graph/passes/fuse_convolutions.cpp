#include "graph/passes/fuse_convolutions.hpp"

#include "graph/passes/merged_node.hpp"
#include "graph/passes/node_merger.hpp"
#include "kernels_neon/dense/fused_conv.hpp"

namespace weft {
namespace {

using cpu::ConvFusion;

struct FusedConv {
  Conv conv;
  ConvFusion fusion;
  const cpu::Device& device;
  std::vector<TensorInfo> outputs;

  Selection select(Signature signature) const {
    return cpu::select_fused(conv, fusion, std::move(signature), device);
  }
};

class Fuser {
 public:
  Fuser(Network& network, const cpu::Device& device)
      : merger_(network, TargetHint::CPU), network_(network), device_(device) {}

  // Each convolution takes in one thing at most.
  void fuse(NodeRecord& conv) {
    if (can_fuse(conv, ConvFusion::GATED)) fuse_gates(conv);
    if (can_fuse(conv, ConvFusion::SHUFFLED)) fuse_shuffle(conv);
    if (can_fuse(conv, ConvFusion::AVERAGED)) fuse_mean(conv);
  }

 private:
  bool can_fuse(const NodeRecord& record, ConvFusion fusion) const {
    const Conv* conv = merger_.as<Conv>(&record);
    return conv != nullptr && cpu::can_fuse(*conv, fusion, network_.signature_of(record));
  }

  void fuse_gates(NodeRecord& conv) {
    NodeRecord* product = merger_.private_producer(conv.inputs[0]);
    if (!merger_.is_product(product)) return;
    const TensorInfo& image = network_.values[conv.inputs[0]];
    const auto is = [&](ValueId id, const Shape& shape) {
      return network_.values[id].type == image.type && network_.values[id].shape == shape;
    };
    for (const int side : {0, 1}) {
      const ValueId gates = product->inputs[1 - side];
      if (!is(product->inputs[side], image.shape) || !is(gates, {1, image.shape[1], 1, 1}))
        continue;
      std::vector<ValueId> inputs = conv.inputs;
      inputs[0] = product->inputs[side];
      inputs.push_back(gates);
      return merge(conv, ConvFusion::GATED, {product, &conv}, inputs, conv.outputs);
    }
  }

  void fuse_shuffle(NodeRecord& conv) {
    std::optional<ShuffleNodes> shuffle = merger_.shuffle_after(conv);
    if (!shuffle) return;
    std::vector<ValueId> inputs = conv.inputs;
    inputs.push_back(shuffle->partner);
    std::vector<NodeRecord*>& members = shuffle->nodes;
    members.insert(members.begin(), &conv);
    merge(conv, ConvFusion::SHUFFLED, members, inputs,
          {conv.outputs[0], members.back()->outputs[0]});
  }

  // The mean is then that of the lines' means.
  void fuse_mean(NodeRecord& conv) {
    const ValueId image = conv.outputs[0];
    for (NodeRecord* mean : merger_.readers(image)) {
      if (!merger_.is_global_mean(mean)) continue;
      Shape lines = network_.values[image].shape;
      lines[3] = 1;
      mean->inputs[0] = network_.add_value(TensorInfo(DataType::F32, lines));
      return merge(conv, ConvFusion::AVERAGED, {&conv}, conv.inputs, {image, mean->inputs[0]});
    }
  }

  // The node stands where the last member does, with the convolution's hints.
  void merge(const NodeRecord& conv, ConvFusion fusion, const std::vector<NodeRecord*>& members,
             std::vector<ValueId> inputs, std::vector<ValueId> outputs) {
    FusedConv fused{*merger_.as<Conv>(&conv), fusion, device_, {}};
    for (const ValueId id : outputs) fused.outputs.push_back(network_.values[id]);
    members.back()->hints = conv.hints;
    NodeMerger::replace(
        members, *members.back(),
        std::make_shared<MergedNode<FusedConv>>(std::move(fused), merger_.operations_of(members)),
        std::move(inputs), std::move(outputs));
  }

  NodeMerger merger_;
  Network& network_;
  const cpu::Device& device_;
};

}  // namespace

void fuse_convolutions(Network& network, const GraphContext& context) {
  Fuser fuser(network, context.cpu_device());
  for (NodeRecord& record : network.nodes) fuser.fuse(record);
  network.erase_absorbed_nodes();
}

}  // namespace weft

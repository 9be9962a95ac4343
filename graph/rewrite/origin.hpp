#pragma once

#include "graph/layer_node.hpp"

namespace weft {
namespace onnx {
struct NodeProto;
}

// The `Layer::build` of a node from an ONNX file. Unlike any other function, it can be written
// down. A result beyond the node's outputs is the count of their rows.
struct Origin {
  static constexpr std::int64_t kAnyOpset = 0;

  decltype(Layer::build) build;  // It keeps `node` alive.
  // Nodes that differ only in their names and those of their tensors may share one, and its
  // `build`.
  const onnx::NodeProto* node;
  std::int64_t opset;
  std::vector<std::string> reads;  // The node's inputs, and what its branches take from outside.
  bool ignores_extents;            // Whether it adds the same nodes for operands of any size.
  // Whether a run finds the size of its result. ONNX has no words for the parts of such a node, so
  // it is added as one layer even where shapes are fixed.
  bool finds_a_size;

  std::vector<Value> operator()(const std::vector<Value>& inputs) const { return build(inputs); }

  // Null for any other layer or node.
  static const Origin* of(const Layer& layer) { return layer.build.target<Origin>(); }
  static const Origin* of(const INode& node) {
    const LayerNode* layer = LayerNode::of(node);
    return layer ? of(layer->layer()) : nullptr;
  }
};

}  // namespace weft

#pragma once

#include "graph/layer_node.hpp"

namespace weft {
namespace onnx {
struct NodeProto;
}

// The `Layer::build` of a node from an ONNX file. Unlike any other function, it can be written
// down.
struct Origin {
  decltype(Layer::build) build;  // It keeps `node` alive.
  const onnx::NodeProto* node;
  std::int64_t opset;
  bool ignores_extents;  // Whether it adds the same nodes for operands of any size.

  std::vector<Value> operator()(const std::vector<Value>& inputs) const { return build(inputs); }

  // Null for any other layer.
  static const Origin* of(const LayerNode& layer) { return layer.layer().build.target<Origin>(); }
};

}  // namespace weft

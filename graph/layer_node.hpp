// A layer whose shapes can change. It never runs: each plan replaces it by the nodes it builds.
#pragma once

#include <typeinfo>

#include <weft/layer.hpp>

#include "graph/graph_state.hpp"

namespace weft {

// Calls `build`, with data for the constants whose values it reads.
std::vector<Value> build_layer(const Layer& layer, std::vector<Value> inputs);

// A layer's nodes for one set of operands, in a graph of their own.
struct BuiltLayer {
  Graph graph;
  std::vector<ValueId> inputs;  // One per operand.
  std::vector<ValueId> outputs;
  std::vector<bool> has_result;  // By position among what `build` returned.

  const GraphState& state() const { return GraphState::of(graph); }
  const Network& network() const { return state().network; }
  bool is_for(Operands operands) const;
};

class LayerNode final : public INode {
 public:
  // `has_input` says which arguments of `build` are operands, and which are left empty. Builds the
  // layer for `operands`, unless it has examples.
  LayerNode(Layer layer, std::vector<bool> has_input, Operands operands);

  static const LayerNode* of(const INode& node) {
    return typeid(node) == typeid(LayerNode) ? static_cast<const LayerNode*>(&node) : nullptr;
  }

  // The first build serves again wherever the operands are the same.
  std::shared_ptr<const BuiltLayer> build(Operands operands) const;
  std::shared_ptr<const BuiltLayer> first_build() const { return first_build_; }
  void forget_first_build() { first_build_ = nullptr; }
  const Layer& layer() const { return layer_; }
  // The results of `build`, or the layer's examples if it has any.
  std::vector<Operand> results(Operands operands) const;
  // Those of the node's `inputs` that must be constants before it can be built.
  std::vector<ValueId> values_read(const std::vector<ValueId>& inputs) const;

  Description describe() const override { return {"layer"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<LayerNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override;
  Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                          Signature signature) const override;

 private:
  Layer layer_;
  std::vector<bool> has_input_;
  Limits limits_;  // Of its graph.
  std::shared_ptr<const BuiltLayer> first_build_;
};

}  // namespace weft

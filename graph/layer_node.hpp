// A layer in a graph with open shapes. It never runs: each plan replaces it by the nodes it builds.
#pragma once

#include <weft/layer.hpp>

#include "graph/graph_state.hpp"

namespace weft {

// A layer's nodes for one set of operands, in a graph of their own.
struct BuiltLayer {
  Graph graph;
  std::vector<ValueId> inputs;  // One per operand.
  std::vector<ValueId> outputs;
  std::vector<bool> has_result;  // By position among what `build` returned.

  const Network& network() const { return GraphState::of(graph).network; }
  std::vector<Operand> results() const;
};

class LayerNode final : public INode {
 public:
  // `has_input` says which arguments of `build` are operands, and which are left empty.
  LayerNode(Layer layer, std::vector<bool> has_input)
      : layer_(std::move(layer)), has_input_(std::move(has_input)) {}

  BuiltLayer build(Operands operands) const;

  Description describe() const override { return {"layer"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<LayerNode>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override;
  Selection select_kernel(const GraphContext& context, const GraphHints& hints,
                          Signature signature) const override;

 private:
  Layer layer_;
  std::vector<bool> has_input_;
};

}  // namespace weft

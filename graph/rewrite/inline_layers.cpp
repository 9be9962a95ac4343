#include "graph/rewrite/inline_layers.hpp"

#include <algorithm>

#include "graph/passes/prune.hpp"
#include "graph/rewrite/copier.hpp"
#include "graph/rewrite/origin.hpp"

namespace weft {
namespace {

// Null if the node is no layer, or if another plan may build it differently.
std::shared_ptr<const BuiltLayer> only_build(const NodeRecord& record, const GraphState& graph,
                                             const GraphCopier& copier) {
  const LayerNode* layer = LayerNode::of(*record.node);
  const auto is_example = [&](ValueId id) { return graph.is_example(id); };
  if (layer == nullptr || std::ranges::any_of(record.outputs, is_example)) return nullptr;
  const std::vector<Operand> operands = graph.network.operands_of(record);
  const auto varies = [&](ValueId id) { return copier.varies(id); };
  if (std::ranges::none_of(record.inputs, varies)) return layer->build(operands);

  const auto follows_shapes = [&](ValueId id) {
    return varies(id) && graph.network.values[id].constant;
  };
  const Origin* origin = Origin::of(*record.node);
  if (!origin || !origin->ignores_extents || std::ranges::any_of(record.inputs, follows_shapes)) {
    return nullptr;
  }
  const auto built = layer->build(operands);
  return built->state().has_rigid_layers ? nullptr : built;
}

// By value: whether it is a count that cuts an imported node's rows to their size. The two layers
// are one node in ONNX, so both stay.
std::vector<bool> counts_of_rows(const Network& network) {
  std::vector<bool> counts(network.values.size());
  for (const NodeRecord& record : network.nodes) {
    const Origin* origin = Origin::of(*record.node);
    if (origin && record.inputs.size() > origin->reads.size()) counts[record.inputs.back()] = true;
  }
  return counts;
}

void splice(const NodeRecord& layer, const BuiltLayer& built, GraphCopier& outer) {
  GraphCopier inner(built.state(), outer);
  inner.set(built.inputs, outer[layer.inputs]);
  outer.add_as(layer, [&] {
    for (const NodeRecord& record : built.network().nodes) inner.copy(record);
  });
  outer.set(layer.outputs, inner[built.outputs]);
}

}  // namespace

Graph inline_layers(const Graph& graph) {
  GraphState source = GraphState::of(graph);
  prune(source.network);
  Graph inlined;
  GraphCopier copier(source, inlined);
  const std::vector<bool> counts = counts_of_rows(source.network);
  for (const NodeRecord& record : source.network.nodes) {
    const bool gives_a_count = !record.outputs.empty() && counts[record.outputs.back()];
    const auto built = gives_a_count ? nullptr : only_build(record, source, copier);
    if (!built) {
      copier.copy(record);
      continue;
    }
    splice(record, *built, copier);
    if (std::ranges::none_of(record.inputs, [&](ValueId id) { return copier.varies(id); })) {
      GraphState::of(inlined).has_rigid_layers = true;
    }
  }
  copier.finish();
  return inlined;
}

}  // namespace weft

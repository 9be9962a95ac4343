#include "graph/passes/launches/fuse_launches.hpp"

#include <algorithm>

#include <weft/operators/reshape.hpp>

#include "graph/passes/launches/merger.hpp"

namespace weft {
namespace {

// Exporters leave an adaptive pool that has nothing to do as one with windows of one pixel.
void drop_idle_pool(Merger& merger, NodeRecord& record) {
  const Pool* pool = merger.as<Pool>(&record);
  if (pool == nullptr || pool->kind == PoolKind::L2 || pool->options.window.product() != 1 ||
      pool->options.stride.product() != 1) {
    return;
  }
  const Shape& shape = merger.network().values[record.outputs[0]].shape;
  if (merger.network().values[record.inputs[0]].shape == shape) {
    record.node = make_node(Reshape{shape});
  }
}

}  // namespace

void fuse_launches(Network& network, const GraphContext& context, const LaunchFusions& fusions) {
  const auto is_on_device = [](const NodeRecord& record) {
    return record.hints.target == TargetHint::OPENCL;
  };
  if (std::ranges::none_of(network.nodes, is_on_device)) return;
  const auto at_each_node = [&](const auto& fuse, const auto&... options) {
    Merger merger(network, *context.opencl_device());
    for (NodeRecord& record : network.nodes) fuse(merger, record, options...);
    network.erase_absorbed_nodes();
  };
  at_each_node(drop_idle_pool);
  if (fusions.blocks) at_each_node(fuse_block, fusions);
  at_each_node(fuse_sequel, fusions);
  if (fusions.excitations) at_each_node(fuse_excitation);
  if (fusions.shuffles) at_each_node(fuse_shuffle);
  if (!fusions.siblings) return;
  Merger merger(network, *context.opencl_device());
  fuse_siblings(merger);
}

}  // namespace weft

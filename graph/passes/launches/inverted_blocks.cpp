// conv > depthwise > 1x1 conv, with the residual or the shuffle that follows.
#include "graph/passes/launches/merger.hpp"

namespace weft {

void fuse_block(Merger& merger, NodeRecord& expand, const LaunchFusions& fusions) {
  if (merger.conv(&expand) == nullptr) return;
  NodeRecord* depthwise = window_after(merger, expand.outputs[0]);
  if (merger.conv(depthwise) == nullptr) return;
  NodeRecord* project = merger.sole_reader(depthwise->outputs[0]);
  if (merger.conv(project) == nullptr || project->inputs[0] != depthwise->outputs[0]) return;
  const opencl::dense::Member last = merger.member(*project);
  const bool adds = last.conv.epilogue.residual;
  // It is better off with a window of its own.
  if (!adds && window_after(merger, project->outputs[0]) != nullptr) return;

  const auto shuffle =
      fusions.shuffles && !last.coding ? merger.shuffle_after(*project) : std::nullopt;
  auto fusion = opencl::dense::fuse_block(
      {merger.member(expand), merger.member(*depthwise), last, shuffle.has_value()},
      merger.device());
  if (!fusion) return;
  std::vector members{&expand, depthwise, project};
  std::vector inputs{expand.inputs[0]};
  if (adds) inputs.push_back(project->inputs.back());
  if (shuffle) {
    members.insert(members.end(), shuffle->nodes.begin(), shuffle->nodes.end());
    inputs.push_back(shuffle->partner);
  }
  merger.merge(members, *members.back(), *std::move(fusion), inputs, members.back()->outputs);
}

}  // namespace weft

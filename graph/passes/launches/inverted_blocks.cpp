// conv > depthwise > 1x1 conv, with the residual or the shuffle that follows.
#include "graph/passes/launches/merger.hpp"

namespace weft {

void fuse_block(Merger& merger, NodeRecord& expand, const LaunchFusions& fusions) {
  if (merger.as<Conv>(&expand) == nullptr) return;
  NodeRecord* depthwise = window_after(merger, expand.outputs[0]);
  if (merger.as<Conv>(depthwise) == nullptr) return;
  NodeRecord* project = merger.sole_reader(depthwise->outputs[0]);
  const Conv* last = merger.as<Conv>(project);
  if (last == nullptr || project->inputs[0] != depthwise->outputs[0]) return;
  // It is better off with a window of its own.
  if (!last->epilogue.residual && window_after(merger, project->outputs[0]) != nullptr) return;

  const auto shuffle = fusions.shuffles ? merger.shuffle_after(*project) : std::nullopt;
  auto fusion = opencl::dense::fuse_block({merger.member(expand), merger.member(*depthwise),
                                           merger.member(*project), shuffle.has_value()},
                                          merger.device());
  if (!fusion) return;
  std::vector members{&expand, depthwise, project};
  std::vector inputs{expand.inputs[0]};
  if (last->epilogue.residual) inputs.push_back(project->inputs.back());
  if (shuffle) {
    members.insert(members.end(), shuffle->nodes.begin(), shuffle->nodes.end());
    inputs.push_back(shuffle->partner);
  }
  merger.merge(members, *members.back(), *std::move(fusion), inputs, members.back()->outputs);
}

}  // namespace weft

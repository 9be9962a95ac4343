// A convolution with the channel shuffle that follows it.
#include "graph/passes/launches/merger.hpp"

namespace weft {

void fuse_shuffle(Merger& merger, NodeRecord& conv) {
  if (merger.as<Conv>(&conv) == nullptr) return;
  std::optional<ShuffleNodes> shuffle = merger.shuffle_after(conv);
  if (!shuffle) return;
  auto fusion = opencl::dense::fuse_interleaving(merger.member(conv), merger.device());
  if (!fusion) return;
  std::vector<ValueId> inputs = conv.inputs;
  inputs.push_back(shuffle->partner);
  NodeRecord& last = *shuffle->nodes.back();
  shuffle->nodes.insert(shuffle->nodes.begin(), &conv);
  merger.merge(shuffle->nodes, last, *std::move(fusion), inputs, last.outputs);
}

}  // namespace weft

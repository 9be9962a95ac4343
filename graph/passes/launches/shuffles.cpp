// concat(partner, conv) > reshape > transpose > reshape, which takes the channels of both in turn.
#include <weft/operators/concat.hpp>
#include <weft/operators/reshape.hpp>

#include "graph/passes/launches/merger.hpp"

namespace weft {
namespace {

// Whether it exchanges axes 1 and 2 only.
bool swaps_groups(const Transpose* transpose) {
  if (transpose == nullptr || transpose->order.rank() < 3) return false;
  for (int axis = 0; axis < transpose->order.rank(); ++axis) {
    if (transpose->order[axis] != (axis == 1 || axis == 2 ? 3 - axis : axis)) return false;
  }
  return true;
}

}  // namespace

std::optional<ShuffleNodes> shuffle_after(const Merger& merger, const NodeRecord& conv) {
  NodeRecord* concat = merger.sole_reader(conv.outputs[0]);
  if (Merger::as<Concat>(concat) == nullptr || concat->inputs.size() != 2) return std::nullopt;
  NodeRecord* grouping = merger.sole_reader(concat->outputs[0]);
  if (Merger::as<Reshape>(grouping) == nullptr) return std::nullopt;
  NodeRecord* transpose = merger.sole_reader(grouping->outputs[0]);
  if (!swaps_groups(Merger::as<Transpose>(transpose))) return std::nullopt;
  NodeRecord* reshape = merger.sole_reader(transpose->outputs[0]);
  if (Merger::as<Reshape>(reshape) == nullptr) return std::nullopt;

  const Operands values = merger.network().values;
  const Shape& half = values[conv.outputs[0]].shape;
  const Shape& whole = values[concat->outputs[0]].shape;
  if (concat->inputs[1] != conv.outputs[0] || values[concat->inputs[0]].shape != half ||
      whole[1] != 2 * half[1] || values[reshape->outputs[0]].shape != whole ||
      values[grouping->outputs[0]].shape.slice(0, 3) != Shape{half[0], 2, half[1]}) {
    return std::nullopt;
  }
  return ShuffleNodes{concat->inputs[0], {concat, grouping, transpose, reshape}};
}

void fuse_shuffle(Merger& merger, NodeRecord& conv) {
  if (Merger::as<Conv>(&conv) == nullptr) return;
  std::optional<ShuffleNodes> shuffle = shuffle_after(merger, conv);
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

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

void fuse_shuffle(Merger& merger, NodeRecord& reshape) {
  if (Merger::as<Reshape>(&reshape) == nullptr) return;
  NodeRecord* transpose = merger.private_producer(reshape.inputs[0]);
  if (!swaps_groups(Merger::as<Transpose>(transpose))) return;
  NodeRecord* grouping = merger.private_producer(transpose->inputs[0]);
  if (Merger::as<Reshape>(grouping) == nullptr) return;
  NodeRecord* concat = merger.private_producer(grouping->inputs[0]);
  if (Merger::as<Concat>(concat) == nullptr || concat->inputs.size() != 2) return;
  NodeRecord* conv = merger.private_producer(concat->inputs[1]);
  if (Merger::as<Conv>(conv) == nullptr) return;

  const Operands values = merger.network().values;
  const Shape& half = values[concat->inputs[1]].shape;
  const Shape& whole = values[concat->outputs[0]].shape;
  if (values[concat->inputs[0]].shape != half || whole[1] != 2 * half[1] ||
      values[reshape.outputs[0]].shape != whole ||
      values[grouping->outputs[0]].shape.slice(0, 3) != Shape{half[0], 2, half[1]}) {
    return;
  }
  auto fusion = opencl::dense::fuse_interleaving(merger.member(*conv), merger.device());
  if (!fusion) return;
  std::vector<ValueId> inputs = conv->inputs;
  inputs.push_back(concat->inputs[0]);
  merger.merge({conv, concat, grouping, transpose, &reshape}, reshape, *std::move(fusion), inputs,
               reshape.outputs);
}

}  // namespace weft

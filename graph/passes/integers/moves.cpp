#include "graph/passes/integers/moves.hpp"

#include <cmath>

#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/slice.hpp>

#include "compute/pool/pool.hpp"
#include "graph/builtin_node.hpp"

namespace weft::integers {
namespace {

Move filling_if(bool fills, double fill) { return fills ? Move{.fill = fill} : Move{}; }

bool has_empty_window(const Window& window) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    for (std::int64_t position = 0; position < window.output[axis]; ++position) {
      if (window.taps_inside(axis, position) == 0) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Move> as_move(const INode& node, Operands inputs) {
  if (is_any_of<BatchToSpace, Copy, DepthToSpace, Expand, Flatten, Repeat, Reshape, Slice,
                SpaceToDepth, Transpose>(node)) {
    return Move{};
  }
  if (is_any_of<Concat>(node)) return Move{inputs.size()};
  if (is_any_of<Gather, GatherElements, GatherNd, SpaceToBatch>(node)) return Move{.fill = 0};
  if (const auto* op = descriptor_of<Crop>(node))
    return filling_if(!node.view(inputs[0]), op->fill);
  if (const auto* op = descriptor_of<Pad>(node)) {
    return filling_if(op->mode == PadMode::CONSTANT, op->value);
  }
  if (const auto* op = descriptor_of<Resize>(node);
      op && op->interpolation == Interpolation::NEAREST) {
    return filling_if(op->sampling == ResizeSampling::REGION, op->outside);
  }
  if (const auto* op = descriptor_of<Pool>(node); op && op->kind == PoolKind::MAX) {
    return filling_if(has_empty_window(pool_window(*op, inputs[0].shape)), -INFINITY);
  }
  if (const auto* op = descriptor_of<Reduce>(node);
      op && (op->kind == Reduction::MIN || op->kind == Reduction::MAX) && inputs[0].count() > 0) {
    return Move{};
  }
  return {};
}

}  // namespace weft::integers

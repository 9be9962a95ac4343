#include "graph/passes/item_rules.hpp"

#include <algorithm>

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/conv.hpp>
#include <weft/operators/cumulative_sum.hpp>
#include <weft/operators/gather.hpp>
#include <weft/operators/lrn.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/normalize.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/slice.hpp>
#include <weft/operators/softmax.hpp>
#include <weft/operators/top_k.hpp>
#include <weft/operators/typed.hpp>

#include "graph/builtin_node.hpp"

namespace weft {
namespace {

// For a node whose other inputs are the same for all items.
bool keeps_rows_of_input_apart(const INode& node, int rank) {
  const auto is_first = [&](std::int64_t axis) { return axis == 0 || axis == -rank; };
  if (const auto* op = descriptor_of<Softmax>(node)) return !is_first(op->axis);
  if (const auto* op = descriptor_of<Gather>(node)) return !is_first(op->axis);
  if (const auto* op = descriptor_of<TopK>(node)) return !is_first(op->axis);
  if (const auto* op = descriptor_of<CumulativeSum>(node)) return !is_first(op->axis);
  if (const auto* op = descriptor_of<Normalize>(node)) return !is_first(op->first_axis);
  if (const auto* op = descriptor_of<Pad>(node)) {
    return op->before.rank() < rank || op->before[0] == 0;
  }
  if (const auto* op = descriptor_of<Transpose>(node)) {
    return !op->order.empty() && is_first(op->order[0]);
  }
  if (const auto* op = descriptor_of<Slice>(node)) {
    return std::ranges::all_of(op->step, [](std::int64_t step) { return step > 0; });
  }
  if (const auto* op = descriptor_of<Reduce>(node)) {
    return !op->axes.empty() && std::ranges::none_of(op->axes, is_first);
  }
  return is_any_of<BatchNorm, Conv, DepthToSpace, Lrn, Pool, Repeat, Resize, SpaceToDepth>(node);
}

}  // namespace

bool broadcasts(const INode& node, const std::vector<bool>& batched) {
  if (is_any_of<MatMul>(node)) return batched.size() == 2 || (batched.size() == 3 && !batched[2]);
  return is_any_of<Elementwise, TypedElementwise>(node);
}

bool keeps_rows_apart(const INode& node, Operands item, const std::vector<bool>& batched) {
  if (broadcasts(node, batched)) {
    const int rank = std::ranges::max(item, {}, &Operand::rank).rank();
    for (std::size_t i = 0; i < item.size(); ++i) {
      if (batched[i] && item[i].rank() != rank) return false;
    }
    // The rows of a product's second matrix are summed over.
    return !is_any_of<MatMul>(node) || rank > 2 || !batched[1];
  }
  const auto count = std::ranges::count(batched, true);
  if (is_any_of<Concat>(node)) return count == std::ssize(batched);
  if (count > 1) return false;
  if (batched[0]) return keeps_rows_of_input_apart(node, item[0].rank());
  const auto* gather = descriptor_of<Gather>(node);
  return gather != nullptr && gather->axis == 0;
}

}  // namespace weft

// The operators that read or write by index, and those that repeat, count, rank or mask.
#include "graph/import/indexing.hpp"

#include <weft/nodes/copy.hpp>
#include <weft/nodes/detection.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/typed.hpp>

#include "compute/budget.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/functions.hpp"

namespace weft::onnx {
namespace {

// Throws if input 1 is known and has an index out of range. Its tuples select from `size` axes of
// input 0, from `first` on.
void check_indices(const Node& node, std::int64_t first, std::int64_t size = 1) {
  if (node.input(1).constant() == nullptr) return;
  const Shape shape = node.input(0).shape();
  const Integers indices = node.integers(1);
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    const std::int64_t axis = first + i % size;
    require(indices[i] >= -shape[axis] && indices[i] < shape[axis],
            "index {} is out of range for axis {} of {}", indices[i], axis, shape);
  }
}

int axis_of(Node& node) {
  return resolve_axis(node.integer("axis", 0), node.input(0).shape().rank());
}

Update update_of(Node& node) {
  using enum Update;
  constexpr Update kUpdates[] = {REPLACE, ADD, MULTIPLY, MIN, MAX};
  return kUpdates[node.choice("reduction", {"none", "add", "mul", "min", "max"})];
}

Values translate_gather(Node& node) {
  const int axis = axis_of(node);
  check_indices(node, axis);
  const Value& indices = node.input(1);
  if (indices.constant() != nullptr && indices.shape().empty()) {
    return {slice_at(node.input(0), axis, one_integer(node, 1))};
  }
  return {gather(node.input(0), indices, axis)};
}

Values translate_gather_elements(Node& node) {
  check_indices(node, axis_of(node));
  return {gather_elements(node.input(0), node.input(1), axis_of(node))};
}

Values translate_gather_nd(Node& node) {
  const std::int64_t batch_axes = node.integer("batch_dims", 0);
  const Value result = gather_nd(node.input(0), node.input(1), batch_axes);
  check_indices(node, batch_axes, node.input(1).shape()[-1]);
  return {result};
}

Values translate_scatter_elements(Node& node) {
  check_indices(node, axis_of(node));
  return {scatter_elements(node.input(0), node.input(1), node.input(2),
                           {axis_of(node), update_of(node)})};
}

Values translate_scatter_nd(Node& node) {
  const Value result = scatter_nd(node.input(0), node.input(1), node.input(2), update_of(node));
  check_indices(node, 0, node.input(1).shape()[-1]);
  return {result};
}

Values translate_cumulative_sum(Node& node) {
  return {cumulative_sum(node.input(0),
                         {one_integer(node, 1), node.flag("exclusive"), node.flag("reverse")})};
}

Values translate_expand(Node& node) { return {expand(node.input(0), Shape(node.integers(1)))}; }

Values translate_tile(Node& node) {
  require(node.opset() >= 6, "opset is {}; expected 6 or later", node.opset());
  return {tile(node.input(0), Dims(node.integers(1)))};
}

// Computed in doubles, which is at least the precision that `stash_type` can ask for.
Values translate_range(Node& node) {
  node.ignore("stash_type");
  const DataType type = node.input(0).info().type;
  const auto number = [&](std::size_t index) {
    require_type(node.input(index).info(), message("input {}", index), {type});
    return *node.number("", index);
  };
  return {range_of(type, number(0), number(1), number(2))};
}

Values translate_top_k(Node& node) {
  node.ignore("sorted");  // Sorted is one of the orders that unsorted allows.
  const std::int64_t k =
      node.opset() < 10 ? node.required<std::int64_t>("k") : one_integer(node, 1);
  const Ranked best =
      top_k(node.input(0), {k, node.integer("axis", -1), node.flag("largest", true)});
  return {best.values, cast(best.indices, DataType::I64)};
}

// The "on" value scattered over the "off" value, so an index out of range leaves its line off.
Values translate_one_hot(Node& node) {
  const Value& values = node.input(2);
  require_shape(values.info(), "the pair of values", {2});
  const double depth = node.number("", 1).value_or(0);
  require(depth >= 1 && depth <= INT32_MAX, "depth is {}; expected 1 to {}", depth, INT32_MAX);

  const Shape from = node.input(0).shape();
  const int axis = resolve_axis(node.integer("axis", -1), from.rank() + 1);
  const Shape lines = spliced(from, axis, 0, {1});
  Shape shape = lines;
  shape[axis] = static_cast<std::int64_t>(depth);
  Value indices = cast(node.input(0), DataType::I64);
  if (node.opset() < 11) {
    // Negative indices did not count from the end yet, and so select nothing.
    const Value beyond = Tensor({}, std::vector{shape[axis]});
    indices = where(less(indices, Tensor(TensorInfo{DataType::I64, {}})), beyond, indices);
  }
  return {scatter_elements(expand(slice_at(values, 0, 0), shape), reshape(indices, lines),
                           expand(slice_at(values, 0, 1), lines), {axis})};
}

Values translate_triangle(Node& node) {
  const TensorInfo x = node.input(0).info();
  require_rank(x, "the input", 2, kMaxRank);
  const std::int64_t diagonal = node.optional_input(1) ? one_integer(node, 1) : 0;
  const bool upper = node.flag("upper", true);
  spend_work(4 * static_cast<double>(x.shape[-2] * x.shape[-1]));
  const Tensor kept(TensorInfo{DataType::BOOL, {x.shape[-2], x.shape[-1]}});
  bool* next = kept.elements<bool>().data();
  for_each_index(kept.info.shape, [&](const Dims& at) {
    *next++ = upper ? at[1] - at[0] >= diagonal : at[1] - at[0] <= diagonal;
  });
  return {where(kept, node.input(0), Tensor(TensorInfo{x.type, {}}))};
}

}  // namespace

Translators indexing_translators() {
  return {
      {"CumSum", {translate_cumulative_sum, {1}}},
      {"Expand", {translate_expand, {1}}},
      {"Gather", {translate_gather}},
      {"GatherElements", {translate_gather_elements}},
      {"GatherND", {translate_gather_nd}},
      {"OneHot", {translate_one_hot, {1}}},
      {"Range", {translate_range, {0, 1, 2}}},
      {"Scatter", {translate_scatter_elements}},
      {"ScatterElements", {translate_scatter_elements}},
      {"ScatterND", {translate_scatter_nd}},
      {"Tile", {translate_tile, {1}}},
      {"TopK", {translate_top_k, {1}}},
      {"Trilu", {translate_triangle, {1}}},
  };
}

}  // namespace weft::onnx

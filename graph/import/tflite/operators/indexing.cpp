// The operators that read or write by index, and those that count, rank or mask.
#include "graph/import/indexing.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <weft/layer.hpp>
#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

Shape axes_from(const Shape& shape, int first) { return shape.slice(first, shape.rank()); }

// A vector that broadcasts along `axis` of `rank` axes.
Value along(const Value& vector, int axis, int rank) {
  return reshape(vector, joined({vector.info().count()}, Dims::filled(rank - axis - 1, 1)));
}

// Each element's index along `axis` of `shape`, as a tensor that broadcasts to it.
Value positions(const Shape& shape, int axis, DataType type = DataType::I32) {
  return along(range_of(type, 0, static_cast<double>(shape[axis])), axis, shape.rank());
}

// The data is [B..., M..., K, S...] and the indices, into K, are [B..., I...].
Value gather_in_batches(const Value& x, const Value& indices, int axis, std::int64_t batch_axes) {
  const Shape from = x.shape();
  const auto shared = static_cast<int>(batch_axes);
  require(batch_axes > 0 && batch_axes <= std::min(axis, indices.shape().rank()) &&
              from.slice(0, shared) == indices.shape().slice(0, shared),
          "{} and indices {} do not share {} axes before axis {}", from, indices.shape(),
          batch_axes, axis);
  const Shape picks = axes_from(indices.shape(), shared);
  const Shape slices = axes_from(from, axis + 1);
  const std::int64_t batch = from.slice(0, shared).product();
  const Value table =
      reshape(x, {batch, from.slice(shared, axis).product(), from[axis], slices.product()});
  const Value picked =
      gather_nd(transpose(table, {0, 2, 1, 3}), reshape(indices, {batch, picks.product(), 1}), 1);
  return reshape(transpose(picked, {0, 2, 1, 3}),
                 joined(joined(from.slice(0, axis), picks), slices));
}

Value gathered(Op op) {
  const Value& x = op.input(0);
  const Value& indices = op.input(1);
  const int axis = resolve_axis(op.number(0), x.shape().rank());
  const std::int64_t batch_axes = op.number(1) + (op.number(1) < 0 ? indices.shape().rank() : 0);
  if (batch_axes != 0) return gather_in_batches(x, indices, axis, batch_axes);
  if (indices.constant() && indices.shape().empty()) return slice_at(x, axis, op.integer(1));
  return gather(x, indices, axis);
}

Value scatter_into_zeros(Op op) {
  const auto sums = [&](const Value& updates) {
    const Tensor zeros(TensorInfo{updates.info().type, op.dims(2)});
    return scatter_nd(zeros, op.input(0), updates, Update::ADD);
  };
  if (op.input(1).info().type != DataType::BOOL) return sums(op.input(1));
  return cast(sums(cast(op.input(1), DataType::I32)), DataType::BOOL);
}

// Inputs: the indices, the shape, the values, and the value of all other elements.
Value sparse_to_dense(Op op) {
  op.ignore({0});  // Asks for a check of the indices' order, on which nothing here depends.
  const Shape shape = op.dims(1);
  const Value indices = reshape(op.input(0), {-1, shape.rank()});
  return scatter_nd(expand(op.input(3), shape), indices, expand(op.input(2), {indices.shape()[0]}));
}

// The start is moved so that the update fits. Trailing axes that it fills need no indices.
Value update_slice(Op op) {
  const Shape shape = op.input(0).shape();
  const Shape part = op.input(1).shape();
  require_rank(op.input(1).info(), "the update", shape.rank(), shape.rank());
  require_shape(op.input(2).info(), "the start", {shape.rank()});
  int indexed = shape.rank();
  while (indexed > 0 && part[indexed - 1] == shape[indexed - 1]) --indexed;
  if (indexed == 0) return op.input(1);

  const Shape grid = part.slice(0, indexed);
  Values coordinates;
  for (int axis = 0; axis < indexed; ++axis) {
    require(part[axis] <= shape[axis], "an update of {} does not fit {}", part, shape);
    const Value start = clamp(cast(slice_at(op.input(2), 0, axis), DataType::I64),
                              Tensor({}, std::vector<std::int64_t>{0}),
                              Tensor({}, std::vector{shape[axis] - part[axis]}));
    coordinates.push_back(expand(positions(grid, axis, DataType::I64) + start, grid));
  }
  return scatter_nd(op.input(0), stack(coordinates, -1), op.input(1));
}

// Slices of input 0 meet in the segments that input 1 numbers; a negative number drops its slice.
Value reduce_segments(Op op, std::int64_t count, Update update, float empty) {
  const Value& x = op.input(0);
  const Value& ids = op.input(1);
  require_rank(ids.info(), "the segments' numbers", 1, x.shape().rank());
  const Value beyond = cast(Tensor({}, std::vector{count}), ids.info().type);
  const Shape shape = joined({count}, axes_from(x.shape(), ids.shape().rank()));
  return scatter_nd(expand(cast(empty, x.info().type), shape),
                    stack({where(less(ids, 0), beyond, ids)}, -1), x, update);
}

Translator unsorted_segments(Update update, float empty) {
  const auto translate = [=](Op op) { return reduce_segments(op, op.integer(2), update, empty); };
  return single(translate).reading({2});
}

Value sum_sorted_segments(Op op) {
  const std::vector<std::int64_t> ids = op.integers(1);
  return reduce_segments(op, ids.empty() ? 0 : std::min(ids.back(), INT64_MAX - 1) + 1, Update::ADD,
                         0);
}

// Inputs: the indices, the depth, and the values for on and off.
Value one_hot(Op op) {
  const int axis = resolve_axis(op.number(0), op.input(0).shape().rank() + 1);
  const Value indices = stack({op.input(0)}, axis);
  Shape shape = indices.shape();
  shape[axis] = op.integer(1);
  return where(equal(indices, positions(shape, axis, indices.info().type)), op.input(2),
               op.input(3));
}

Value with_diagonal(const Value& diagonal, const Value& others, const Shape& matrix) {
  return where(equal(positions(matrix, 0), positions(matrix, 1)),
               stack({diagonal}, matrix[0] <= matrix[1] ? -1 : -2), others);
}

Value diagonal_matrix(Op op) {
  const TensorInfo x = op.input(0).info();
  require_rank(x, "the input", 1, kMaxRank - 1);
  return with_diagonal(op.input(0), cast(0, x.type), {x.shape[-1], x.shape[-1]});
}

Value set_diagonal(Op op) {
  const TensorInfo x = op.input(0).info();
  require_rank(x, "the input", 2, kMaxRank);
  return with_diagonal(op.input(1), op.input(0), axes_from(x.shape, x.rank() - 2));
}

Value reverse_sequences(Op op) {
  const Shape shape = op.input(0).shape();
  const int axis = resolve_axis(op.number(0), shape.rank());
  const int batch_axis = resolve_axis(op.number(1), shape.rank());
  const Value length = along(cast(op.input(1), DataType::I32), batch_axis, shape.rank());
  const Value time = positions(shape, axis);
  return gather_elements(op.input(0),
                         expand(where(less(time, length), length - time - 1, time), shape), axis);
}

Values largest(Op op) {
  const Ranked best = top_k(op.input(0), {.k = op.integer(1)});
  return {best.values, cast(best.indices, op.output_type(1))};
}

Value true_positions(Op op) {
  const Positions found = non_zero(op.input(0));
  return cast(first_rows(found.indices, found.count), DataType::I64);
}

// Floats are counted in floats, where 1 / 0.01F is not above 100.
Value range(Op op) {
  const DataType type = op.input(0).info().type;
  if (type != DataType::F32) return range_of(type, op.real(0), op.real(1), op.real(2));
  const auto start = static_cast<float>(op.real(0));
  const auto limit = static_cast<float>(op.real(1));
  const auto delta = static_cast<float>(op.real(2));
  return progression(type, start, delta, std::ceil((limit - start) / delta));
}

}  // namespace

Translators indexing_translators() {
  return {
      {"CUMSUM", single([](Op op) {
                   return cumulative_sum(op.input(0), {op.integer(1), op.flag(0), op.flag(1)});
                 }).reading({1})},
      {"DYNAMIC_UPDATE_SLICE", single(update_slice, Takes::ELEMENTS)},
      {"EMBEDDING_LOOKUP",
       single([](Op op) { return gather(op.input(1), op.input(0)); }, Takes::ELEMENTS)},
      {"GATHER", single(gathered, Takes::ELEMENTS)},
      {"GATHER_ND",
       single([](Op op) { return gather_nd(op.input(0), op.input(1)); }, Takes::ELEMENTS)},
      {"MATRIX_DIAG", single(diagonal_matrix)},
      {"MATRIX_SET_DIAG", single(set_diagonal)},
      {"ONE_HOT", single(one_hot).reading({1})},
      {"RANGE", single(range).reading({0, 1, 2})},
      {"REVERSE_SEQUENCE", single(reverse_sequences, Takes::ELEMENTS)},
      {"SCATTER_ND", single(scatter_into_zeros).reading({2})},
      {"SEGMENT_SUM", single(sum_sorted_segments).reading({1})},
      {"SPARSE_TO_DENSE", single(sparse_to_dense).reading({1})},
      {"TOPK_V2", Translator{largest}.reading({1})},
      {"UNSORTED_SEGMENT_MAX", unsorted_segments(Update::MAX, -FLT_MAX)},
      {"UNSORTED_SEGMENT_MIN", unsorted_segments(Update::MIN, FLT_MAX)},
      {"UNSORTED_SEGMENT_PROD", unsorted_segments(Update::MULTIPLY, 1)},
      {"UNSORTED_SEGMENT_SUM", unsorted_segments(Update::ADD, 0)},
      {"WHERE", single(true_positions)},
  };
}

}  // namespace weft::tflite

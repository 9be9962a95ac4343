// The operators that only move data.
#include <algorithm>
#include <utility>

#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = const Operator&;

Translator mover(Value (*translate)(Op)) { return single(translate, true); }

// Column 0 or 1 of an input that lists a pair per axis.
Dims column_of(Op op, std::size_t input, std::size_t column) {
  const std::vector<std::int64_t> pairs = op.integers(input);
  Dims values;
  for (std::size_t at = column; at < pairs.size(); at += 2) values.push_back(pairs[at]);
  return values;
}

Dims befores_then_afters(Op op, std::size_t input) {
  Dims values = column_of(op, input, 0);
  for (const std::int64_t after : column_of(op, input, 1)) values.push_back(after);
  return values;
}

Value padded(Op op, PadMode mode) {
  const Value fill = op.optional_input(2);
  require(!fill || (fill.constant() != nullptr && fill.info().count() == 1),
          "the padding value is not one constant");
  return pad(op.input(0), {column_of(op, 1, 0), column_of(op, 1, 1), mode,
                           fill ? to_reals(*fill.constant())[0] : 0});
}

Value reshaped(Op op) {
  if (op.optional_input(1)) return reshape(op.input(0), op.dims(1));
  const std::vector<std::int32_t> shape = op.options.list<std::int32_t>(0);
  return reshape(op.input(0), Shape(std::vector<std::int64_t>(shape.begin(), shape.end())));
}

Value squeezed(Op op) {
  const Shape from = op.input(0).shape();
  std::vector<std::int32_t> axes = op.options.list<std::int32_t>(0);
  for (std::int32_t& axis : axes) axis = resolve_axis(axis, from.rank());
  Shape shape;
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (axes.empty() ? from[axis] != 1 : std::ranges::count(axes, axis) == 0)
      shape.push_back(from[axis]);
  }
  return reshape(op.input(0), shape);
}

Value sliced(Op op) {
  const Dims start = op.dims(1);
  Dims stop = op.dims(2);
  require(start.rank() == stop.rank(), "it has {} starts and {} sizes", start.rank(), stop.rank());
  for (int axis = 0; axis < stop.rank(); ++axis)
    stop[axis] = stop[axis] < 0 ? INT64_MAX : start[axis] + stop[axis];
  return slice(op.input(0), {start, stop});
}

// The options are bit masks: an open start, an open end, an ellipsis, a new axis, a single index.
Value strided_slice(Op op) {
  require(op.number(2) == 0 && op.number(3) == 0 && !op.flag(5),
          "an ellipsis, a new axis or an offset is not supported");
  const auto is_set = [&](int mask, int axis) { return (op.number(mask) >> axis & 1) != 0; };
  Slice ranges{op.dims(1), op.dims(2), op.dims(3)};
  for (int axis = 0; axis < ranges.step.rank(); ++axis) {
    const bool forwards = ranges.step[axis] > 0;
    if (is_set(0, axis)) ranges.start[axis] = forwards ? 0 : -1;
    if (is_set(1, axis)) ranges.stop[axis] = forwards ? INT64_MAX : INT64_MIN;
    if (!is_set(4, axis)) continue;
    ranges.stop[axis] = ranges.start[axis] == -1 ? INT64_MAX : ranges.start[axis] + 1;
    ranges.step[axis] = 1;
  }
  const Value y = slice(op.input(0), ranges);
  Shape shape;
  for (int axis = 0; axis < y.shape().rank(); ++axis) {
    if (!is_set(4, axis)) shape.push_back(y.shape()[axis]);
  }
  return reshape(y, shape);
}

// A size of -1 takes what the others leave.
Values split_into(const Value& x, std::int64_t axis, const std::vector<std::int64_t>& sizes) {
  std::int64_t rest = x.shape()[resolve_axis(axis, x.shape().rank())];
  for (const std::int64_t size : sizes) rest -= std::max<std::int64_t>(size, 0);
  require(rest == 0 || (rest > 0 && std::ranges::count(sizes, -1) == 1),
          "its parts do not add up to axis {} of {}", axis, x.shape());
  Values parts;
  std::int64_t start = 0;
  for (const std::int64_t size : sizes) {
    const std::int64_t stop = start + (size < 0 ? rest : size);
    parts.push_back(
        slice(x, {.start = {std::exchange(start, stop)}, .stop = {stop}, .axes = {axis}}));
  }
  return parts;
}

Values split_evenly(Op op) {
  const Value& x = op.input(1);
  const std::int64_t extent = x.shape()[resolve_axis(op.integer(0), x.shape().rank())];
  return split_into(x, op.integer(0),
                    std::vector<std::int64_t>(op.outputs.size(), extent / std::ssize(op.outputs)));
}

Value shape_of(Op op) {
  const Shape shape = op.input(0).shape();
  return cast(Tensor({shape.rank()}, std::vector(shape.begin(), shape.end())), op.outputs[0].type);
}

}  // namespace

Translators shape_translators() {
  return {
      {"BATCH_TO_SPACE_ND", mover([](Op op) {
         return batch_to_space(op.input(0), {op.dims(1), befores_then_afters(op, 2), 1});
       })},
      {"CONCATENATION",
       mover([](Op op) { return op.activated(1, concat(op.inputs, op.number(0))); })},
      {"DEPTH_TO_SPACE", mover([](Op op) {
         return channels_last(depth_to_space(channels_first(op.input(0)), op.number(0)));
       })},
      {"EXPAND_DIMS", mover([](Op op) { return stack({op.input(0)}, op.integer(1)); })},
      {"MIRROR_PAD",
       mover([](Op op) { return padded(op, op.flag(0) ? PadMode::SYMMETRIC : PadMode::REFLECT); })},
      {"PACK", mover([](Op op) { return stack(op.inputs, op.number(1)); })},
      {"PAD", mover([](Op op) { return padded(op, PadMode::CONSTANT); })},
      {"PADV2", mover([](Op op) { return padded(op, PadMode::CONSTANT); })},
      {"RESHAPE", mover(reshaped)},
      {"REVERSE_V2", mover([](Op op) { return reverse(op.input(0), op.dims(1)); })},
      {"SHAPE", single(shape_of)},
      {"SLICE", mover(sliced)},
      {"SPACE_TO_BATCH_ND", mover([](Op op) {
         return space_to_batch(op.input(0), {op.dims(1), befores_then_afters(op, 2), 1});
       })},
      {"SPACE_TO_DEPTH", mover([](Op op) {
         return channels_last(space_to_depth(channels_first(op.input(0)), op.number(0)));
       })},
      {"SPLIT", {split_evenly, true}},
      {"SPLIT_V",
       {[](Op op) { return split_into(op.input(0), op.integer(2), op.integers(1)); }, true}},
      {"SQUEEZE", mover(squeezed)},
      {"STRIDED_SLICE", mover(strided_slice)},
      {"TRANSPOSE", mover([](Op op) { return transpose(op.input(0), op.dims(1)); })},
      {"UNPACK", {[](Op op) { return unstack(op.input(0), op.number(1)); }, true}},
  };
}

}  // namespace weft::tflite

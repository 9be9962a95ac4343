// The operators that rearrange, cut, join and pad.
#include <algorithm>
#include <utility>

#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

Translator mover(Value (*translate)(Op)) { return single(translate, Takes::ELEMENTS); }

// Column 0 or 1 of an input that lists a pair per axis.
Dims column_of(Op op, std::size_t input, std::size_t column) {
  const std::vector<std::int64_t> pairs = op.integers(input);
  Dims values;
  for (std::size_t at = column; at < pairs.size(); at += 2) values.push_back(pairs[at]);
  return values;
}

Dims befores_then_afters(Op op, std::size_t input) {
  return joined(column_of(op, input, 0), column_of(op, input, 1));
}

Value padded(Op op, PadMode mode) {
  return pad(op.input(0), {column_of(op, 1, 0), column_of(op, 1, 1), mode,
                           op.optional_input(2) ? op.real(2) : 0});
}

// Older files have the shape as an option, where [0] stands for a scalar. It also holds if the
// second input is no vector.
Value reshaped(Op op) {
  const Value& x = op.input(0);
  const Shape listed = op.list(0);
  if (op.optional_input(1) && op.input(1).shape().rank() == 1) return reshape(x, op.dims(1));
  return reshape(x, listed == Shape{0} && x.info().count() == 1 ? Shape{} : listed);
}

Value squeezed(Op op) {
  const Shape from = op.input(0).shape();
  Dims axes;
  for (const std::int64_t axis : op.list(0)) axes.push_back(resolve_axis(axis, from.rank()));
  Shape shape;
  for (int axis = 0; axis < from.rank(); ++axis) {
    if (axes.empty() ? from[axis] != 1 : std::ranges::count(axes, axis) == 0)
      shape.push_back(from[axis]);
  }
  return reshape(op.input(0), shape);
}

// A size of -1 takes what the others leave.
Values split_into(Op op, const Value& x, std::int64_t axis,
                  const std::vector<std::int64_t>& sizes) {
  op.ignore({0});  // The number of outputs.
  std::int64_t rest = x.shape()[resolve_axis(axis, x.shape().rank())];
  for (const std::int64_t size : sizes) {
    require(size >= -1 && size <= rest, "a part of {} does not fit what is left of axis {} of {}",
            size, axis, x.shape());
    rest -= std::max<std::int64_t>(size, 0);
  }
  const std::int64_t open_parts = std::ranges::count(sizes, -1);
  require(open_parts == 1 || (open_parts == 0 && rest == 0),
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
  const std::int64_t parts = std::ssize(op.declared_outputs);
  return split_into(op, x, op.integer(0), std::vector(parts, extent / parts));
}

Value packed(Op op) {
  op.ignore({0});  // The number of inputs.
  return stack(op.inputs, op.number(1));
}

Values unpacked(Op op) {
  op.ignore({0});  // The number of outputs.
  return unstack(op.input(0), op.number(1));
}

Value as_output(Op op, const Dims& values) {
  return cast(Tensor({values.rank()}, std::vector(values.begin(), values.end())), op.output_type());
}

Value shape_of(Op op) {
  op.ignore({0});  // The output's type.
  return as_output(op, op.input(0).shape());
}

}  // namespace

Translators shape_translators() {
  return {
      {"BATCH_TO_SPACE_ND", mover([](Op op) {
                              return batch_to_space(op.input(0),
                                                    {op.dims(1), befores_then_afters(op, 2), 1});
                            }).reading({1, 2})},
      {"BROADCAST_ARGS", single([](Op op) {
                           return as_output(op, broadcast_shapes(op.dims(0), op.dims(1)));
                         }).reading({0, 1})},
      {"BROADCAST_TO", mover([](Op op) { return expand(op.input(0), op.dims(1)); }).reading({1})},
      {"CONCATENATION",
       mover([](Op op) { return op.activated(1, concat(op.inputs, op.number(0))); })},
      {"DEPTH_TO_SPACE", mover([](Op op) {
         return channels_last(depth_to_space(channels_first(op.input(0)), op.number(0)));
       })},
      {"EXPAND_DIMS",
       mover([](Op op) { return stack({op.input(0)}, op.integer(1)); }).reading({1})},
      {"FILL", mover([](Op op) { return expand(op.input(1), op.dims(0)); }).reading({0})},
      {"MIRROR_PAD", mover([](Op op) {
                       return padded(op, op.choice(0, "mode", 2) == 0 ? PadMode::REFLECT
                                                                      : PadMode::SYMMETRIC);
                     }).reading({1})},
      {"PACK", mover(packed)},
      {"PAD", mover([](Op op) { return padded(op, PadMode::CONSTANT); }).reading({1})},
      {"PADV2", mover([](Op op) { return padded(op, PadMode::CONSTANT); }).reading({1, 2})},
      {"RANK",
       mover([](Op op) { return reshape(as_output(op, {op.input(0).shape().rank()}), {}); })},
      {"RESHAPE", mover(reshaped).reading({1})},
      {"REVERSE_V2", mover([](Op op) { return reverse(op.input(0), op.dims(1)); }).reading({1})},
      {"SHAPE", mover(shape_of)},
      {"SPACE_TO_BATCH_ND", mover([](Op op) {
                              return space_to_batch(op.input(0),
                                                    {op.dims(1), befores_then_afters(op, 2), 1});
                            }).reading({1, 2})},
      {"SPACE_TO_DEPTH", mover([](Op op) {
         return channels_last(space_to_depth(channels_first(op.input(0)), op.number(0)));
       })},
      {"SPLIT", Translator{split_evenly, Takes::ELEMENTS}.reading({0})},
      {"SPLIT_V",
       Translator{[](Op op) { return split_into(op, op.input(0), op.integer(2), op.integers(1)); },
                  Takes::ELEMENTS}
           .reading({1, 2})},
      {"SQUEEZE", mover(squeezed)},
      {"TILE", mover([](Op op) { return tile(op.input(0), op.dims(1)); }).reading({1})},
      {"TRANSPOSE", mover([](Op op) { return transpose(op.input(0), op.dims(1)); }).reading({1})},
      {"UNPACK", {unpacked, Takes::ELEMENTS}},
      {"ZEROS_LIKE", single([](Op op) { return Value(Tensor(op.input(0).info())); })},
  };
}

}  // namespace weft::tflite

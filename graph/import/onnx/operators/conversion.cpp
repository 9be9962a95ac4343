#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/type_numbers.hpp"

namespace weft::onnx {
namespace {

// The attributes concern only the 8-bit floats, which Weft does not have.
Value cast_to(Node& node, DataType type) {
  node.ignore("saturate");
  node.ignore("round_mode");
  // An empty tensor is known in advance, in any type, and so is what follows from it.
  if (node.input(0).info().count() == 0) return Tensor(TensorInfo{type, node.input(0).shape()});
  return cast(node.input(0), type);
}

Value cast_as_told(Node& node) {
  return cast_to(node, data_type(node.required<std::int64_t>("to")));
}
Value cast_like(Node& node) { return cast_to(node, node.input(1).info().type); }

// Each index along `axis` repeated `block` times, up to `extent`.
Value repeated(const Value& blocks, int axis, std::int64_t block, std::int64_t extent) {
  Shape shape = blocks.shape();
  block = std::min(block, std::max<std::int64_t>(extent, 1));
  require(shape[axis] == ceil_div(extent, block), "{} blocks of {} do not cover an extent of {}",
          shape[axis], block, extent);
  const Shape apart{shape.slice(0, axis + 1).product(), 1,
                    shape.slice(axis + 1, shape.rank()).product()};
  const Value spread = expand(reshape(blocks, apart), {block, 1});
  shape[axis] *= block;
  return slice(reshape(spread, shape), {.stop = {extent}, .axes = {axis}});
}

// A scale or a zero point, shaped to broadcast over input 0.
Value aligned(Node& node, const Value& parameter) {
  const std::int64_t given_axis = node.integer("axis", 1);
  const std::int64_t block = node.integer("block_size", 0);
  if (parameter.info().count() == 1) return reshape(parameter, {});
  const Shape shape = node.input(0).shape();
  const int axis = resolve_axis(given_axis, shape.rank());
  if (block > 0) {
    require_rank(parameter.info(), "a blocked scale or zero point", shape.rank(), shape.rank());
    return repeated(parameter, axis, block, shape[axis]);
  }
  require_shape(parameter.info(), "a scale or zero point per axis", {shape[axis]});
  Shape column = Dims::filled(shape.rank() - axis, 1);
  column[0] = shape[axis];
  return reshape(parameter, column);
}

DataType type_attribute(Node& node, const std::string& name, DataType otherwise) {
  const std::int64_t number = node.integer(name, 0);
  return number == 0 ? otherwise : data_type(number);
}

Value zero_point_of(Node& node, DataType type) {
  return node.optional_input(2) ? aligned(node, node.input(2)) : cast(0, type);
}

Value quantize_linear(Node& node) {
  node.ignore("saturate");
  const DataType precision = type_attribute(node, "precision", DataType::F32);
  require(precision == DataType::F32, "precision is {}; expected f32", precision);
  const Value zero_point = zero_point_of(node, type_attribute(node, "output_dtype", DataType::U8));
  const Value& x = node.input(0);
  return quantize(is_float(x.info().type) ? x : cast(x, DataType::F32),
                  aligned(node, node.input(1)), zero_point);
}

Value dequantize_linear(Node& node) {
  const Value scale = aligned(node, node.input(1));
  const DataType type = type_attribute(node, "output_dtype", scale.info().type);
  const Value wide_enough = type == scale.info().type ? scale : cast(scale, DataType::F32);
  return cast(dequantize(node.input(0), wide_enough, zero_point_of(node, DataType::I32)), type);
}

// The range always holds zero. If it holds nothing else, ONNX's reference takes it to be 1 wide.
Values dynamic_quantize_linear(Node& node) {
  const Value& x = node.input(0);
  const Value least = minimum(reduce_min(x), 0);
  const Value range = maximum(reduce_max(x), 0) - least;
  const Value scale = where(equal(range, 0), 1, range) / 255;
  const Value zero_point = quantize(-least, scale, cast(0, DataType::U8));
  return {quantize(x, scale, zero_point), scale, zero_point};
}

}  // namespace

Translators conversion_translators() {
  return {
      {"Cast", single(cast_as_told)},
      {"CastLike", single(cast_like)},
      {"DequantizeLinear", single(dequantize_linear)},
      {"DynamicQuantizeLinear", {dynamic_quantize_linear}},
      {"QuantizeLinear", single(quantize_linear)},
  };
}

}  // namespace weft::onnx

// Constants, shapes, and the operators that only move data.
#include <algorithm>

#include <weft/nodes/copy.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

template <class T>
Tensor list_tensor(const std::vector<T>& values) {
  return Tensor({std::ssize(values)}, values);
}

// One element, repeated by strides of zero.
Tensor repeated(const Tensor& element, const Shape& shape) {
  const TensorInfo info(element.info.type, shape);
  return {{element.data, info.with_strides(Dims::filled(shape.rank(), 0))}, element.storage()};
}

// Marks the listed axes of a tensor of this rank.
std::vector<bool> axis_set(const Integers& axes, int rank) {
  std::vector<bool> listed(rank);
  for (const std::int64_t axis : resolve_distinct_axes(Dims(axes), "axes", rank)) {
    listed[axis] = true;
  }
  return listed;
}

Values translate_constant(Node& node) {
  if (const auto value = node.attribute<float>("value_float")) return {*value};
  if (const auto value = node.attribute<std::int64_t>("value_int"))
    return {Tensor({}, std::vector{*value})};
  if (const auto values = node.attribute<std::vector<float>>("value_floats"))
    return {list_tensor(*values)};
  if (const auto values = node.attribute<Integers>("value_ints")) return {list_tensor(*values)};
  const auto tensor = node.attribute<TensorPointer>("value");
  node.check_all_understood();
  require(tensor.has_value(), "it has no value");
  return {**tensor};
}

Values translate_constant_of_shape(Node& node) {
  const auto value = node.attribute<TensorPointer>("value");
  const Tensor element = value ? **value : Tensor(TensorInfo{});
  require(element.info.count() == 1, "value is {}; expected one element", element.info);
  return {repeated(element, Shape(node.integers(0)))};
}

Values translate_dropout(Node& node) {
  const bool training =
      node.number("", 2).value_or(0) != 0 || !node.flag("is_test", node.opset() >= 7);
  require(!training || node.number("ratio", 1).value_or(0.5) == 0, "it is in training mode");
  node.ignore("ratio");
  node.ignore("seed");
  const Value& x = node.input(0);
  const Tensor kept(TensorInfo{node.opset() >= 10 ? DataType::BOOL : x.info().type, {}});
  store_reals(std::vector{1.0}, kept);
  return {x, repeated(kept, x.shape())};
}

Values translate_shape(Node& node) {
  const Shape shape = node.input(0).shape();
  const auto clamped = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + shape.rank() : axis, 0, shape.rank());
  };
  const std::int64_t start = clamped(node.integer("start", 0));
  const std::int64_t end = std::max(start, clamped(node.integer("end", shape.rank())));
  return {list_tensor(Integers(shape.begin() + start, shape.begin() + end))};
}

Values translate_reshape(Node& node) {
  const Shape from = node.input(0).shape();
  Shape shape(node.integers("shape", 1).value_or(Integers{}));
  const bool copies_zeros = !node.flag("allowzero");
  for (int axis = 0; copies_zeros && axis < shape.rank(); ++axis) {
    if (shape[axis] != 0) continue;
    require(axis < from.rank(), "the shape {} copies axis {}, which {} lacks", shape, axis, from);
    shape[axis] = from[axis];
  }
  return {reshape(node.input(0), shape)};
}

Values translate_squeeze(Node& node) {
  const Shape from = node.input(0).shape();
  const std::optional<Integers> axes = node.integers("axes", 1);
  const std::vector<bool> listed = axis_set(axes.value_or(Integers{}), from.rank());
  Shape shape;
  for (int axis = 0; axis < from.rank(); ++axis) {
    require(!listed[axis] || from[axis] == 1, "axis {} of {} is not 1", axis, from);
    if (axes ? !listed[axis] : from[axis] != 1) shape.push_back(from[axis]);
  }
  return {reshape(node.input(0), shape)};
}

Values translate_unsqueeze(Node& node) {
  const Shape from = node.input(0).shape();
  const Integers axes = node.integers("axes", 1).value_or(Integers{});
  Shape shape;
  const std::int64_t* next = from.begin();
  for (const bool added : axis_set(axes, from.rank() + static_cast<int>(axes.size()))) {
    shape.push_back(added ? 1 : *next++);
  }
  return {reshape(node.input(0), shape)};
}

Values translate_split(Node& node) {
  const Value& x = node.input(0);
  const int axis = resolve_axis(node.integer("axis", 0), x.shape().rank());
  const std::int64_t extent = x.shape()[axis];
  const auto count = static_cast<std::int64_t>(node.output_count());
  require(count > 0 && node.integer("num_outputs", count) == count,
          "num_outputs does not match its {} outputs", count);
  const Integers sizes = node.integers("split", 1).value_or(Integers{});
  require(sizes.empty() || std::ssize(sizes) == count, "it has {} sizes for {} outputs",
          sizes.size(), count);

  Values parts;
  std::int64_t start = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t size =
        sizes.empty() ? std::min(ceil_div(extent, count), extent - start) : sizes[i];
    require(size >= 0 && size <= extent - start, "part {} has size {}; {} are left", i, size,
            extent - start);
    parts.push_back(slice(x, {.start = {start}, .stop = {start + size}, .axes = {axis}}));
    start += size;
  }
  require(start == extent, "the parts cover {} of the axis's {}", start, extent);
  return parts;
}

Values translate_slice(Node& node) {
  const auto list = [&](const char* name, std::size_t index) {
    return Dims(node.integers(name, index).value_or(Integers{}));
  };
  return {slice(node.input(0), {list("starts", 1), list("ends", 2), list("", 4), list("axes", 3)})};
}

Values translate_pad(Node& node) {
  const int rank = node.input(0).shape().rank();
  const Integers pads = node.integers("pads", 1).value_or(Integers{});
  const std::optional<Integers> axes = node.integers("", 3);
  const std::size_t count = axes ? axes->size() : rank;
  require(pads.size() == 2 * count, "it has {} pads; expected {}", pads.size(), 2 * count);

  Pad options{Dims::filled(rank, 0), Dims::filled(rank, 0)};
  for (std::size_t i = 0; i < count; ++i) {
    const int axis = axes ? resolve_axis((*axes)[i], rank) : static_cast<int>(i);
    options.before[axis] = pads[i];
    options.after[axis] = pads[count + i];
  }
  constexpr PadMode kModes[] = {PadMode::CONSTANT, PadMode::EDGE, PadMode::REFLECT, PadMode::WRAP};
  options.mode = kModes[node.choice("mode", {"constant", "edge", "reflect", "wrap"})];
  options.value = node.number("value", 2).value_or(0);
  return {pad(node.input(0), options)};
}

BlockOrder block_order(Node& node) {
  return node.choice("mode", {"DCR", "CRD"}) == 0 ? BlockOrder::DCR : BlockOrder::CRD;
}

}  // namespace

Translators shape_translators() {
  return {
      {"Concat", single([](Node& node) {
         return concat(node.inputs(), node.required<std::int64_t>("axis"));
       })},
      {"Constant", {translate_constant}},
      {"ConstantOfShape", {translate_constant_of_shape, {0}}},
      {"DepthToSpace", single([](Node& node) {
         return depth_to_space(node.input(0), node.required<std::int64_t>("blocksize"),
                               block_order(node));
       })},
      {"Dropout", {translate_dropout, {1, 2}}},
      {"Flatten",
       single([](Node& node) { return flatten(node.input(0), node.integer("axis", 1)); })},
      {"Identity", single([](Node& node) { return node.input(0); })},
      {"Pad", {translate_pad, {1, 2, 3}}},
      {"Reshape", {translate_reshape, {1}}},
      {"Shape", {translate_shape}},
      {"Size", single([](Node& node) -> Value {
         return Tensor({}, std::vector{node.input(0).info().count()});
       })},
      {"Slice", {translate_slice, {1, 2, 3, 4}}},
      {"SpaceToDepth", single([](Node& node) {
         return space_to_depth(node.input(0), node.required<std::int64_t>("blocksize"),
                               block_order(node));
       })},
      {"Split", {translate_split, {1}}},
      {"Squeeze", {translate_squeeze, {1}}},
      {"Transpose", single([](Node& node) { return transpose(node.input(0), node.dims("perm")); })},
      {"Unsqueeze", {translate_unsqueeze, {1}}},
  };
}

}  // namespace weft::onnx

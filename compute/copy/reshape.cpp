#include "compute/copy/codes.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

Shape output_shape(const Reshape& reshape, const Shape& input) {
  require_at_least(reshape.shape, "shape", -1);
  Shape shape = reshape.shape;
  std::optional<int> open;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != -1) continue;
    require(!open, "shape is {}; expected at most one -1", reshape.shape);
    open = axis;
    shape[axis] = 1;
  }
  const std::int64_t known = checked_product(shape);
  require(!open || known > 0, "shape is {}; beside a 0, -1 could be anything", reshape.shape);
  if (open) shape[*open] = input.product() / known;
  require(shape.product() == input.product(), "shape {} does not hold the {} elements of {}",
          reshape.shape, input.product(), input);
  return shape;
}

Reshape as_reshape(const Flatten& flatten, const Shape& input) {
  const int rank = input.rank();
  require(flatten.axis >= -rank && flatten.axis <= rank, "axis is {}; expected {} to {} for {}",
          flatten.axis, -rank, rank, input);
  const int axis = static_cast<int>(flatten.axis < 0 ? flatten.axis + rank : flatten.axis);
  return {{input.slice(0, axis).product(), input.slice(axis, rank).product()}};
}

// An axis keeps its scales if it stays whole, with as many elements inside it.
Quantization reshaped_quantization(const TensorInfo& input, const Shape& shape) {
  if (input.quantization.channels() <= 1) return input.quantization;
  const int scaled = input.quantization.axis();
  const std::int64_t inside = input.shape.slice(scaled + 1, input.rank()).product();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == input.shape[scaled] &&
        shape.slice(axis + 1, shape.rank()).product() == inside) {
      return pick_channels(input.quantization, axis, shape[axis]);
    }
  }
  require_no_scales_along(input, scaled);
  return {};
}

// Strides that walk `tensor` in row-major order as `shape`. There are none if an axis of `shape`
// straddles two axes that do not follow one another in memory.
std::optional<Strides> strides_as(const TensorInfo& tensor, const Shape& shape) {
  Strides strides = TensorInfo(tensor.type, shape).strides;
  if (tensor.count() == 0) return strides;
  int next = tensor.rank() - 1;
  std::int64_t left = 1;  // Evenly spaced elements that no axis of `shape` has taken yet.
  std::int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    for (; left % shape[axis] != 0; left *= tensor.shape[next--]) {
      if (left == 1) stride = tensor.strides[next];
      if (tensor.shape[next] > 1 && tensor.strides[next] != left * stride) return std::nullopt;
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

void copy_in_row_major_order(const TensorView& input, const TensorView& output) {
  TensorView dense = output;
  const Tensor values = Tensor::copy_of(input);
  dense.data = values.data;
  dense.info = output.info.row_major();
  copy_elements(dense, output);
}

// Sees one tensor in the other's shape, which a row-major output always allows.
CopyPlan lower_reshape(const TensorInfo& input, TensorInfo& output) {
  if (const std::optional<Strides> from = strides_as(input, output.shape)) {
    return plan_of(straight_lines(output.shape, *from, output.strides), output);
  }
  if (!strides_as(output, input.shape)) output = output.row_major();
  return plan_of(straight_lines(input.shape, input.strides, *strides_as(output, input.shape)),
                 output);
}

}  // namespace

std::optional<View> Reshape::view(const TensorInfo& input) const {
  const std::optional<Strides> strides = strides_as(input, output_shape(*this, input.shape));
  return strides ? std::optional(View{*strides}) : std::nullopt;
}

template <>
Description describe(const Reshape& reshape) {
  return {"reshape", message("shape {}", reshape.shape)};
}

template <>
std::vector<TensorInfo> infer(const Reshape& reshape, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Shape shape = output_shape(reshape, inputs[0].shape);
  return {{inputs[0].type, shape, reshaped_quantization(inputs[0], shape)}};
}

template <>
void reference(const Reshape& /*reshape*/, Views inputs, Views outputs) {
  copy_in_row_major_order(inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const Reshape& /*reshape*/, Signature& signature) {
  return lower_reshape(signature.inputs[0], signature.outputs[0]);
}

std::optional<View> Flatten::view(const TensorInfo& input) const {
  return as_reshape(*this, input.shape).view(input);
}

template <>
Description describe(const Flatten& flatten) {
  return {"flatten", flatten.axis == 1 ? "" : message("axis {}", flatten.axis)};
}

template <>
std::vector<TensorInfo> infer(const Flatten& flatten, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return infer(as_reshape(flatten, inputs[0].shape), inputs);
}

template <>
void reference(const Flatten& /*flatten*/, Views inputs, Views outputs) {
  copy_in_row_major_order(inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const Flatten& /*flatten*/, Signature& signature) {
  return lower_reshape(signature.inputs[0], signature.outputs[0]);
}

}  // namespace weft

#include "compute/copy/codes.hpp"
#include "compute/copy/gather.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

Dims source_axes(const Transpose& transpose, int rank) {
  Dims order = transpose.order;
  if (order.empty()) {
    for (int axis = rank - 1; axis >= 0; --axis) order.push_back(axis);
  }
  require(order.rank() == rank, "order is {}; expected the input's {} axes", order, rank);
  return resolve_distinct_axes(order, "order", rank);
}

Dims permuted(const Dims& values, const Transpose& transpose) {
  Dims result;
  for (const std::int64_t axis : source_axes(transpose, values.rank())) {
    result.push_back(values[axis]);
  }
  return result;
}

}  // namespace

std::optional<View> Transpose::view(const TensorInfo& input) const {
  return View{permuted(input.strides, *this)};
}

template <>
Description describe(const Transpose& transpose) {
  return {"transpose", transpose.order.empty() ? "" : message("order {}", transpose.order)};
}

template <>
std::vector<TensorInfo> infer(const Transpose& transpose, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  const Dims order = source_axes(transpose, x.rank());
  const Shape shape = permuted(x.shape, transpose);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (has_scales_along(x, order[axis])) {
      return {{x.type, shape, pick_channels(x.quantization, axis, shape[axis])}};
    }
  }
  return {{x.type, shape, x.quantization}};
}

template <>
void reference(const Transpose& transpose, Views inputs, Views outputs) {
  const Dims order = source_axes(transpose, inputs[0].info.rank());
  gather(inputs[0], outputs[0], [&](const Dims& index) {
    Dims source = index;
    for (int axis = 0; axis < order.rank(); ++axis) source[order[axis]] = index[axis];
    return source;
  });
}

template <>
CopyPlan lower(const Transpose& transpose, Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const Strides from = permuted(signature.inputs[0].strides, transpose);
  return plan_of(straight_lines(output.shape, from, output.strides), output);
}

}  // namespace weft

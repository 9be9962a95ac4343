// Operators that the copy engine runs, with source strides of zero.
#include "compute/copy/gather.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

std::optional<View> Expand::view(const TensorInfo& input) const {
  return View{broadcast_strides(input, broadcast_shapes(input.shape, shape))};
}

template <>
Description describe(const Expand& expand) {
  return {"expand", message("shape {}", expand.shape)};
}

template <>
std::vector<TensorInfo> infer(const Expand& expand, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  require_one_scale(x.quantization, "the input");
  require_at_least(expand.shape, "shape", 0);
  return {{x.type, broadcast_shapes(x.shape, expand.shape), x.quantization}};
}

template <>
void reference(const Expand& /*expand*/, Views inputs, Views outputs) {
  copy_elements(broadcast_to(inputs[0], outputs[0].info.shape), outputs[0]);
}

template <>
CopyPlan lower(const Expand& /*expand*/, Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const Strides from = broadcast_strides(signature.inputs[0], output.shape);
  return plan_of(straight_lines(output.shape, from, output.strides), output);
}

template <>
Description describe(const Repeat& repeat) {
  return {"tile", message("copies {}", repeat.copies)};
}

template <>
std::vector<TensorInfo> infer(const Repeat& repeat, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  require_one_scale(x.quantization, "the input");
  require(repeat.copies.rank() == x.rank(), "copies is {}; expected a count for each axis of {}",
          repeat.copies, x.shape);
  require_at_least(repeat.copies, "copies", 0);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape.push_back(checked_product({x.shape[axis], repeat.copies[axis]}));
  }
  return {{x.type, shape, x.quantization}};
}

template <>
void reference(const Repeat& /*repeat*/, Views inputs, Views outputs) {
  gather(inputs[0], outputs[0], [&](Dims index) {
    for (int axis = 0; axis < index.rank(); ++axis) index[axis] %= inputs[0].info.shape[axis];
    return index;
  });
}

template <>
CopyPlan lower(const Repeat& repeat, Signature& signature) {
  const Operand& x = signature.inputs[0];
  const TensorInfo& output = signature.outputs[0];
  std::vector<Line> lines = straight_lines(x.shape, x.strides, output.strides);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t copies = repeat.copies[axis];
    lines.push_back({copies, {x.shape[axis] * output.strides[axis]}, {{{0, copies}, {0}}}});
  }
  return plan_of(std::move(lines), output);
}

}  // namespace weft

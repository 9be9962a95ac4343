#include "compute/detection/non_zero.hpp"

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

template <>
Description describe(const NonZero& /*op*/) {
  return {"non_zero"};
}

template <>
std::vector<TensorInfo> infer(const NonZero& /*op*/, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& mask = inputs[0];
  require_type(mask, "the mask", {DataType::BOOL});
  require(mask.count() <= INT32_MAX, "the mask has {} elements; an i32 counts {}", mask.count(),
          INT32_MAX);
  return {{DataType::I32, {mask.count(), mask.rank()}}, {DataType::I32, {}}};
}

template <>
void reference(const NonZero& /*op*/, Views inputs, Views outputs) {
  for_each_index(outputs[0].info.shape, [&](const Dims& at) { store_real(outputs[0], at, -1); });
  std::int64_t count = 0;
  for_each_index(inputs[0].info.shape, [&](const Dims& index) {
    if (real_at(inputs[0], index) == 0) return;
    for (int axis = 0; axis < index.rank(); ++axis) {
      store_real(outputs[0], {count, axis}, static_cast<double>(index[axis]));
    }
    ++count;
  });
  store_real(outputs[1], {}, static_cast<double>(count));
}

namespace detection {

Mask mask_of(const TensorInfo& input) {
  Mask mask{static_cast<std::int32_t>(input.count()), input.rank(), {}};
  for (int axis = 0; axis < mask.rank; ++axis) {
    mask.shape[axis] = static_cast<std::int32_t>(input.shape[axis]);
  }
  return mask;
}

Signature signature_for(const NonZero& op, Signature offered) {
  check_outputs(offered, infer(op, offered.inputs));
  offered.inputs[0].lay_out_as(offered.inputs[0].row_major());
  offered.outputs[0] = offered.outputs[0].row_major();
  return offered;
}

}  // namespace detection
}  // namespace weft

#include "compute/normalize/slices.hpp"

#include <algorithm>

namespace weft {

Slices slices_along(const TensorInfo& dense, std::int64_t axis) {
  if (dense.count() == 0) return {0, 1, 1};
  const std::int64_t length = dense.shape[axis];
  const std::int64_t inner = length == 1 ? dense.count() : dense.strides[axis];
  return {dense.count() / length / inner, length, inner};
}

void ask_for_one_dense_layout(Signature& signature) {
  Operand& input = signature.inputs[0];
  if (!input.is_dense()) input.lay_out_as(input.in_order(input.axis_order()));
  if (!signature.outputs[0].same_layout(input)) signature.outputs[0].strides = input.strides;
}

Reach reach_of(const Lrn& lrn, std::int64_t channels) {
  return {std::min((lrn.size - 1) / 2, channels), std::min(lrn.size / 2, channels)};
}

}  // namespace weft

#include <weft/operators/copy.hpp>

#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/elements.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

template <>
Description describe(const Copy& /*copy*/) {
  return {"copy"};
}

template <>
std::vector<TensorInfo> infer(const Copy& /*copy*/, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return {inputs[0].row_major()};
}

template <>
void reference(const Copy& /*copy*/, Views inputs, Views outputs) {
  copy_elements(inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const Copy& /*copy*/, Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  return plan_of(straight_lines(output.shape, signature.inputs[0].strides, output.strides), output);
}

}  // namespace weft

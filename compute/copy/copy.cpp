#include <weft/operators/copy.hpp>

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

}  // namespace weft

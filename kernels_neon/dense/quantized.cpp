#include <weft/cpu_target.hpp>
#include <weft/operators/quantized.hpp>

namespace weft::cpu {

template <>
Selection select(const QuantizedConv& /*op*/, Signature /*signature*/, const Device& /*device*/) {
  return {"it has no kernel for codes"};
}

template <>
Selection select(const QuantizedMatMul& /*op*/, Signature /*signature*/, const Device& /*device*/) {
  return {"it has no kernel for codes"};
}

}  // namespace weft::cpu

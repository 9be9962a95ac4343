#include <weft/cpu_target.hpp>
#include <weft/operators/quantized.hpp>

namespace weft::cpu {

template <>
Selection select(const QuantizedArithmetic& /*op*/, Signature /*signature*/,
                 const Device& /*device*/) {
  return {"it has no kernel for codes"};
}

template <>
Selection select(const Lookup& /*op*/, Signature /*signature*/, const Device& /*device*/) {
  return {"it has no kernel for codes"};
}

}  // namespace weft::cpu

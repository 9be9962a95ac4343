#pragma once

#include <weft/nodes/typed.hpp>

namespace weft {

// An operator that becomes several nodes keeps float32 between them. An empty value stays empty.
inline Value widened(const Value& x) {
  const bool narrow = x && (x.info().type == DataType::F16 || x.info().type == DataType::BF16);
  return narrow ? cast(x, DataType::F32) : x;
}

}  // namespace weft

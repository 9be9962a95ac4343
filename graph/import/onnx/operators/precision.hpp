#pragma once

#include <weft/nodes/elementwise.hpp>

namespace weft::onnx {

inline Value as_type(const Value& x, DataType type) {
  return x.info().type == type ? x : cast(x, type);
}

// An operator that becomes several nodes keeps float32 between them. An empty value stays empty.
inline Value widened(const Value& x) {
  const bool narrow = x && (x.info().type == DataType::F16 || x.info().type == DataType::BF16);
  return narrow ? cast(x, DataType::F32) : x;
}

}  // namespace weft::onnx

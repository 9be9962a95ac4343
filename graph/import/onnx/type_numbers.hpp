// The numbers of TensorProto.DataType.
#pragma once

#include <algorithm>
#include <array>

#include "compute/message.hpp"

namespace weft::onnx {

// In the order of `DataType`.
inline constexpr std::array<std::int64_t, 13> kTypeNumbers = {1, 10, 16, 11, 3,  2, 5,
                                                              4, 6,  12, 7,  13, 9};

inline std::int64_t type_number(DataType type) {
  return kTypeNumbers.at(static_cast<std::size_t>(type));
}

// Throws if Weft has no such type.
inline DataType data_type(std::int64_t number) {
  const auto* found = std::ranges::find(kTypeNumbers, number);
  require(found != kTypeNumbers.end(),
          "element type {} is not supported; Weft has no strings, complex numbers, 8-bit floats "
          "or types below a byte",
          number);
  return static_cast<DataType>(found - kTypeNumbers.begin());
}

}  // namespace weft::onnx

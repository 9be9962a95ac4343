#pragma once

#include <weft/tensor_info.hpp>

#include "compute/arithmetic.hpp"

namespace weft {

// The bytes that a tensor spans, gaps included, relative to its first element. It begins below zero
// if an axis runs backwards.
inline Range footprint(const TensorInfo& info) {
  if (info.count() == 0) return {0, 0};
  const auto size = static_cast<std::int64_t>(size_of(info.type));
  Range bytes{0, size};
  for (int axis = 0; axis < info.rank(); ++axis) {
    const std::int64_t reach = (info.shape[axis] - 1) * info.strides[axis] * size;
    (reach < 0 ? bytes.begin : bytes.end) += reach;
  }
  return bytes;
}

}  // namespace weft

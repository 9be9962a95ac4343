#pragma once

#include <cstdint>

namespace weft::cpu {

// Where a matrix of results goes, and what happens to them on the way: the bias and the residual
// are added, then the sum is clamped. A row is a pixel and a column a channel; columns are
// adjacent.
struct Destination {
  float* data;
  std::int64_t stride;
  const float* bias = nullptr;  // One per column.
  const float* residual = nullptr;
  std::int64_t residual_stride = 0;
  float low = -__builtin_inff();
  float high = __builtin_inff();

  // The part that starts at this element.
  [[gnu::always_inline]] Destination from(std::int64_t row, std::int64_t column) const {
    Destination part = *this;
    part.data += row * stride + column;
    if (bias != nullptr) part.bias += column;
    if (residual != nullptr) part.residual += row * residual_stride + column;
    return part;
  }
};

}  // namespace weft::cpu

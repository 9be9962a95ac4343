#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace weft::opencl {

// A division of up to 31 bits as `(mul_hi(x, multiplier) + x) >> shift`. Kernels receive its bytes.
struct Divisor {
  // Zero counts as one.
  explicit Divisor(std::int64_t divisor = 1)
      : value(std::max<std::int64_t>(divisor, 1)), shift(std::bit_width(value - 1)) {
    multiplier = (((std::uint64_t{1} << shift) - value) << 32) / value + 1;
  }

  std::uint32_t value;
  std::uint32_t multiplier;
  std::uint32_t shift;
};

}  // namespace weft::opencl

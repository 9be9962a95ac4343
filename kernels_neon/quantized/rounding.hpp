// `Rounding` over vectors, for files that are compiled once per instruction set.
#pragma once

#include "compute/quantized/codes.hpp"
#include "kernels_neon/simd/narrowing.hpp"

namespace weft::cpu::WEFT_ISA {

class CodeRounder {
 public:
  WEFT_INLINE explicit CodeRounder(const Rounding& rounding)
      : low_(static_cast<std::int16_t>(rounding.low - rounding.zero_point)),
        high_(static_cast<float>(rounding.high - rounding.zero_point)),
        lowest_code_(static_cast<std::uint8_t>(rounding.low)) {}

  // A register of codes, of either sign. `steps(i)` gives the lanes of its quarter `i`.
  template <class Steps>
  WEFT_INLINE Register<std::uint8_t> operator()(const Steps& steps) const {
    const auto kept = [&](int i) { return at_most(steps(i), floats(high_)); };
    return rounded_bytes_above({kept(0), kept(1), kept(2), kept(3)}, low_) + lowest_code_;
  }

 private:
  std::int16_t low_;
  float high_;
  std::uint8_t lowest_code_;
};

}  // namespace weft::cpu::WEFT_ISA

// `Rounding` over vectors, for files that are compiled once per instruction set.
#pragma once

#include "compute/quantized/codes.hpp"
#include "kernels_neon/simd/code_bytes.hpp"

namespace weft::cpu::WEFT_ISA {

class CodeRounder {
 public:
  WEFT_INLINE explicit CodeRounder(const Rounding& rounding)
      : low_(floats(static_cast<float>(rounding.low - rounding.zero_point))),
        high_(floats(static_cast<float>(rounding.high - rounding.zero_point))),
        zero_point_(splat<Bytes>(static_cast<std::uint8_t>(rounding.zero_point))) {}

  // A register of codes, of either sign. `steps(i)` gives the lanes of its quarter `i`.
  template <class Steps>
  WEFT_INLINE Bytes operator()(const Steps& steps) const {
    return round_to_bytes(clamp(steps(0), low_, high_), clamp(steps(1), low_, high_),
                          clamp(steps(2), low_, high_), clamp(steps(3), low_, high_)) +
           zero_point_;
  }

 private:
  Floats low_;
  Floats high_;
  Bytes zero_point_;
};

}  // namespace weft::cpu::WEFT_ISA

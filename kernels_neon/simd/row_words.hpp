#pragma once

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// One, two or four words of narrow elements that lie side by side, at any address. As with
// `Scalars`, AArch64 multiplies by lane and the others broadcast from memory.
template <int Count>
struct RowWords {
#if defined(__aarch64__)
  Ints lanes;

  WEFT_INLINE void read(const float* from) {
    lanes = Count == 1   ? Ints{load<std::int32_t>(from)}
            : Count == 2 ? bit_cast<Ints>(Register<std::int64_t>{load<std::int64_t>(from)})
                         : load<Ints>(from);
  }
#else
  const float* first;

  WEFT_INLINE void read(const float* from) { first = from; }
  WEFT_INLINE Ints spread(int index) const {
    return splat<Ints>(load<std::int32_t>(first + index));
  }
#endif
};

}  // namespace weft::cpu::WEFT_ISA

// Moving lanes about, within and between vectors.
#pragma once

#include <utility>

#include "kernels_neon/simd/simd.hpp"

namespace weft::cpu::WEFT_ISA {

// Lane i of the result is lane `Source::of(i)` of `a` followed by `b`.
template <class Source, class V>
WEFT_INLINE V permute(V a, V b) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, Source::of(kLane)...);
  }(std::make_integer_sequence<int, kLanesOf<V>>{});
}

// 0, 1, 2 and so on.
template <class V>
inline constexpr V kLaneNumbers = []<int... kLane>(std::integer_sequence<int, kLane...>) {
  return V{kLane...};
}(std::make_integer_sequence<int, kLanesOf<V>>{});

// Whether bytes can be picked by indices that are known only at run time; see table.hpp.
inline constexpr bool kHasLookup = kIsa != Isa::PORTABLE;

}  // namespace weft::cpu::WEFT_ISA

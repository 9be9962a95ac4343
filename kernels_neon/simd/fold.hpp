#pragma once

#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

// All lanes combined into one, as a tree. `combine` takes two vectors.
template <class V, int Distance = kLanesOf<V> / 2>
WEFT_INLINE LaneOf<V> fold_lanes(V v, const auto& combine) {
  if constexpr (Distance == 0) {
    return v[0];
  } else {
    const V upper = pick_lanes<Distance, 1>(v, v, std::make_index_sequence<kLanesOf<V>>{});
    return fold_lanes<V, Distance / 2>(combine(v, upper), combine);
  }
}

}  // namespace weft::cpu::WEFT_ISA

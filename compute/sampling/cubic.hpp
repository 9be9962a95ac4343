#pragma once

namespace weft::sampling {

// Keys's cubic with slope `a` at 1, for a distance from 0 to 2. For scalars and vectors alike.
template <class T, class Scalar>
[[gnu::always_inline]] inline T cubic_weight(T distance, Scalar a) {
  const T inner = ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance <= 1 ? inner : a * (((distance - 5) * distance + 8) * distance - 4);
}

}  // namespace weft::sampling

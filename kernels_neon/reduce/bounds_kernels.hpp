#pragma once

#include <cstdint>

namespace weft::cpu {

// Both are NaN if any element is.
struct Bounds {
  float least;
  float greatest;
};

struct BoundsKernels {
  // Widens `bounds` to hold `count` adjacent floats.
  void (*widen)(Bounds& bounds, const float* floats, std::int64_t count, bool fetches);
};

}  // namespace weft::cpu

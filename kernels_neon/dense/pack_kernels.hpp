#pragma once

#include <cstdint>

namespace weft::cpu {

// Weights as they arrive. Step `i` along the depth is tap `i % taps` of channel `i / taps`, and
// goes to the panel's row `tap x channels + channel`.
struct WeightMatrix {
  const float* data;
  std::int64_t depth;
  std::int64_t depth_stride;
  std::int64_t columns;
  std::int64_t column_stride;
  std::int64_t taps = 1;
};

struct PackKernels {
  std::int64_t lanes;
  // Makes one panel, [depth][columns], of all of `weights`. Zeros pad its rows to whole vectors.
  void (*pack)(const WeightMatrix& weights, float* panel);
  bool (*all_finite)(const float* values, std::int64_t count);
};

}  // namespace weft::cpu

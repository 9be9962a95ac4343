#pragma once

#include <cstdint>

namespace weft::cpu {

// Weights as they arrive, perhaps unaligned. Step `i` along the depth is tap `i % taps` of channel
// `i / taps`, and goes to the panel's row `tap x channels + channel`.
template <class T>
struct WeightMatrixOf {
  const T* data;
  std::int64_t depth;
  std::int64_t depth_stride;
  std::int64_t columns;
  std::int64_t column_stride;
  std::int64_t taps = 1;
};
using WeightMatrix = WeightMatrixOf<float>;

struct PackKernels {
  std::int64_t lanes;
  // Writes all of `weights` to a panel, [depth][width], with zeros up to whole vectors of columns.
  // Says whether they are all finite.
  bool (*pack)(const WeightMatrix& weights, float* panel, std::int64_t width);
};

}  // namespace weft::cpu

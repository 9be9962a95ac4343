// Resizing as a matrix product, so that a graph can do it.
#pragma once

#include <algorithm>
#include <cmath>

#include <weft/tensor.hpp>

namespace examples {

// Keys's cubic, with a = -1/2.
inline double cubic(double distance) {
  const double x = std::abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

// [size, extent]: takes `size` bicubic samples of the middle `span` pixels of an axis that has
// `extent`. The filter widens when it shrinks, so nothing aliases.
inline weft::Tensor resampling_matrix(std::int64_t extent, double span, std::int64_t size) {
  weft::Tensor matrix(weft::TensorInfo{weft::DataType::F32, {size, extent}});
  const double step = span / static_cast<double>(size);
  for (std::int64_t sample = 0; sample < size; ++sample) {
    const std::span<float> row = matrix.elements<float>().subspan(sample * extent, extent);
    const double centre = (extent - span) / 2 + (sample + 0.5) * step;
    double total = 0;
    for (std::int64_t pixel = 0; pixel < extent; ++pixel) {
      total += row[pixel] = cubic((pixel + 0.5 - centre) / std::max(step, 1.0));
    }
    for (float& weight : row) weight /= total;
  }
  return matrix;
}

}  // namespace examples

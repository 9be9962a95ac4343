// The plain steps that the detection references are made of. They compute in float32, because
// which boxes survive depends on every rounding.
#pragma once

#include <weft/operators/non_max_suppression.hpp>

namespace weft::detection {

using Box = std::array<float, 4>;

// The four numbers from `first` on, along the last axis.
Box box_at(const TensorView& view, Dims first);
void store_box(const TensorView& view, Dims first, const Box& box);

struct Detection {
  std::int64_t image;
  std::int64_t label;
  std::int64_t index;
  float score;
  Box box;
  std::int64_t column = 0;  // Of the scores.
};

// The rows that survive, in order. The inputs are those of the operator.
std::vector<Detection> suppress(const NonMaxSuppression& suppression, Views inputs);

// Fills the outputs of a `NonMaxSuppression`.
void store_detections(const std::vector<Detection>& detections, Views outputs);

}  // namespace weft::detection

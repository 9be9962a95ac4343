#include <algorithm>
#include <cmath>

#include "compute/detection/plans.hpp"
#include "compute/detection/reference_steps.hpp"
#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace detection {
namespace {

// exp(x) / 2, in the float32 steps that plans.hpp lays down.
float halved_exp(float x) {
  if (std::isnan(x)) return x;
  x = std::clamp(x, kLeastExponent, kGreatestExponent);
  const float n = std::nearbyint(x * kInverseLn2);
  const float r = x - n * kLn2High - n * kLn2Low;
  float series = 0;
  for (const float coefficient : kExpSeries) series = series * r + coefficient;
  return std::ldexp(series, static_cast<int>(n) - 1);
}

// Both corners along one axis.
std::array<float, 2> decode(const BoxTransform& transform, int axis, const Box& box,
                            const Box& delta) {
  const float first = box[axis] * (1 / transform.scale);
  const float second = box[axis + 2] * (1 / transform.scale);
  const bool centered = transform.format == BoxFormat::CENTER_SIZE;
  const float size = centered ? second : second - first + extra_pixel(transform.convention);
  const float center = centered ? first : first + 0.5F * size;

  const float moved = delta[axis] * (1 / transform.weights[axis]) * size + center;
  const float growth = delta[axis + 2] * (1 / transform.weights[axis + 2]);
  const float half = halved_exp(std::min(growth, transform.clip)) * size;
  const float dropped = transform.convention == BoxConvention::DETECTRON ? 1 : 0;
  std::array corners = {moved - half, moved + half - dropped};
  for (float& corner : corners) {
    if (!transform.image.empty()) corner = std::clamp(corner, 0.0F, clamp_top(transform, axis));
    if (transform.apply_scale) corner *= transform.scale;
  }
  return corners;
}

}  // namespace

float clamp_top(const BoxTransform& transform, int axis) {
  if (transform.image.empty()) return INFINITY;
  const float extent = static_cast<float>(transform.image[1 - axis]) / transform.scale;
  return std::max(std::floor(extent + 0.5F) - extra_pixel(transform.convention), 0.0F);
}

}  // namespace detection

template <>
Description describe(const BoxTransform& transform) {
  return {"box_transform", transform.image.empty() ? "" : message("image {}", transform.image)};
}

template <>
std::vector<TensorInfo> infer(const BoxTransform& transform, Operands inputs) {
  using namespace detection;
  require_input_count(inputs, 2, 2);
  const Operand& boxes = inputs[0];
  const Operand& deltas = inputs[1];
  require_box_type(boxes, "boxes");
  require_prediction_type(deltas, "deltas");
  require(boxes.rank() == 2 && (boxes.shape[1] == 4 || boxes.shape[1] == 5),
          "boxes has shape {}; expected [R, 4] or [R, 5]", boxes.shape);
  require_rank(deltas, "deltas", 2, 3);
  require(deltas.shape[-2] == boxes.shape[0] && deltas.shape[-1] % 4 == 0,
          "deltas has shape {}; expected {} rows of 4 numbers per class", deltas.shape,
          boxes.shape[0]);

  for (const float weight : transform.weights) require_positive(weight, "a weight");
  require_positive(transform.scale, "scale");
  require(transform.clip >= 0, "clip is {}; expected 0 or more", transform.clip);
  if (!transform.image.empty()) require_image(transform.image);
  return {{boxes.type, deltas.shape, boxes.quantization}};
}

template <>
void reference(const BoxTransform& transform, Views inputs, Views outputs) {
  using namespace detection;
  Shape boxes = outputs[0].info.shape;
  boxes[-1] /= 4;
  for_each_index(boxes, [&](Dims index) {
    index[-1] *= 4;
    const Box box = box_at(inputs[0], {index[-2], inputs[0].info.shape[1] - 4});
    const Box delta = box_at(inputs[1], index);
    const auto [x1, x2] = decode(transform, 0, box, delta);
    const auto [y1, y2] = decode(transform, 1, box, delta);
    store_box(outputs[0], index, {x1, y1, x2, y2});
  });
}

}  // namespace weft

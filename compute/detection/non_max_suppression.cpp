#include <algorithm>
#include <cmath>

#include "compute/detection/reference_steps.hpp"
#include "compute/detection/rules.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace detection {
namespace {

void check_parameters(const NonMaxSuppression& suppression) {
  require(suppression.iou_threshold >= 0 && suppression.iou_threshold <= 1,
          "iou_threshold is {}; expected 0 to 1", suppression.iou_threshold);
  require(!std::isnan(suppression.score_threshold), "score_threshold is nan; expected a number");
  require(suppression.min_size >= 0, "min_size is {}; expected 0 or more", suppression.min_size);
  require_limit(suppression.max_detections, "max_detections");
  require_limit(suppression.max_per_class, "max_per_class");
  require_limit(suppression.max_candidates, "max_candidates");
  require(!suppression.by_class || suppression.max_detections == kUnlimited,
          "max_detections is {}; with by_class, expected only max_per_class",
          suppression.max_detections);
  require(suppression.has_labels || !suppression.class_agnostic,
          "class_agnostic is set; expected labels with it");
}

void check_boxes(const TensorInfo& boxes, const TensorInfo& scores) {
  const std::int64_t classes = scores_by_image(scores).shape[2];
  Shape shared = scores.shape.slice(0, std::max(scores.rank() - 1, 1));
  Shape per_class = shared;
  shared.push_back(4);
  per_class.push_back(4 * classes);
  require(boxes.shape == shared || boxes.shape == per_class,
          "boxes has shape {}; for scores {}, expected {}{}", boxes.shape, scores.shape, shared,
          classes == 1 ? "" : message(" or {}", per_class));
}

void check_labels(const NonMaxSuppression& suppression, const TensorInfo& labels,
                  const TensorInfo& scores) {
  require_type(labels, "labels", {DataType::I32});
  require(scores_by_image(scores).shape[2] == 1,
          "scores has shape {}; with labels, expected one score per box", scores.shape);
  if (labels.shape != scores.shape) {
    require_shape(labels, "labels", scores.shape.slice(0, std::max(scores.rank() - 1, 1)));
  }
  require(!suppression.by_class && suppression.max_per_class == kUnlimited,
          "by_class or max_per_class is set; with labels, expected only max_detections");
}

// `tensor` with a first axis of extent 1.
TensorInfo as_one_image(TensorInfo tensor) {
  tensor.shape = {1, tensor.shape[0], tensor.shape[1]};
  tensor.strides = {0, tensor.strides[0], tensor.strides[1]};
  return tensor;
}

}  // namespace

TensorInfo boxes_by_image(const TensorInfo& boxes) {
  return boxes.rank() == 3 ? boxes : as_one_image(boxes);
}

TensorInfo scores_by_image(const TensorInfo& scores) {
  TensorInfo columns = scores;
  if (columns.rank() == 1) {
    columns.shape.push_back(1);
    columns.strides.push_back(1);
  }
  return boxes_by_image(columns);
}

Limits limits_of(const NonMaxSuppression& suppression, const Shape& scores) {
  const std::int64_t classes = scores[2] - suppression.first_class;
  const std::int64_t candidates = std::min(suppression.max_candidates, scores[1]);
  const std::int64_t per_class =
      std::min({candidates, suppression.max_per_class, suppression.max_detections});
  return {candidates, per_class, std::min(per_class * classes, suppression.max_detections)};
}

std::vector<TensorInfo> detection_outputs(std::int64_t rows) {
  using enum DataType;
  require(rows <= INT32_MAX, "there can be {} detections; an i32 count reaches {}", rows,
          INT32_MAX);
  const TensorInfo column(I32, {rows});
  return {{F32, {rows, 4}}, {F32, {rows}}, {I32, {}}, column, column, column};
}

}  // namespace detection

double NonMaxSuppression::operations(const Signature& signature) const {
  const Shape scores = detection::scores_by_image(signature.inputs[1]).shape;
  const auto per_class = static_cast<double>(detection::limits_of(*this, scores).per_class);
  return static_cast<double>(scores.product()) +
         10 * per_class / 2 * static_cast<double>(signature.outputs[1].count());
}

template <>
Description describe(const NonMaxSuppression& suppression) {
  return {"non_max_suppression", message("iou {}", suppression.iou_threshold)};
}

template <>
std::vector<TensorInfo> infer(const NonMaxSuppression& suppression, Operands inputs) {
  using namespace detection;
  const std::size_t input_count = 2 + suppression.has_labels + suppression.has_count;
  require_input_count(inputs, input_count, input_count);
  check_parameters(suppression);
  require_box_type(inputs[0], "boxes");
  require_prediction_type(inputs[1], "scores");
  require_rank(inputs[1], "scores", 1, 3);
  check_boxes(inputs[0], inputs[1]);

  const Shape scores = scores_by_image(inputs[1]).shape;
  require(suppression.first_class >= 0 && suppression.first_class <= scores[2],
          "first_class is {}; expected 0 to {}", suppression.first_class, scores[2]);
  if (suppression.has_labels) check_labels(suppression, inputs[2], inputs[1]);
  if (suppression.has_count) {
    require_type(inputs.back(), "count", {DataType::I32});
    if (scores[0] != 1 || inputs.back().rank() > 0) {
      require_shape(inputs.back(), "count", {scores[0]});
    }
  }
  return detection_outputs(scores[0] * limits_of(suppression, scores).per_image);
}

template <>
void reference(const NonMaxSuppression& suppression, Views inputs, Views outputs) {
  detection::store_detections(detection::suppress(suppression, inputs), outputs);
}

}  // namespace weft

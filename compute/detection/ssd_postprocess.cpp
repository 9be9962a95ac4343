#include <algorithm>
#include <cmath>

#include <weft/operators/top_k.hpp>

#include "compute/detection/reference_steps.hpp"
#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace detection {
namespace {

TensorView columns_of(TensorView view, std::int64_t first, std::int64_t count) {
  view.data = address_of(view, {0, 0, first});
  view.info.shape[2] = count;
  return view;
}

std::vector<Detection> suppress_by_best_class(const SsdPostprocess& ssd, const TensorView& boxes,
                                              const TensorView& scores, std::int64_t ranks) {
  const Shape shape = {scores.info.shape[0], scores.info.shape[1], ranks};
  const Tensor best(TensorInfo{scores.info.type, shape, scores.info.quantization});
  const Tensor classes(TensorInfo{DataType::I32, shape});
  reference(TopK{.k = ranks}, std::array{scores}, std::array<TensorView, 2>{best, classes});

  std::vector<Detection> rows;
  for (Detection kept : suppress(suppression_of(ssd), std::array{boxes, columns_of(best, 0, 1)})) {
    for (std::int64_t rank = 0; rank < ranks; ++rank) {
      kept.score = static_cast<float>(real_at(best, {kept.image, kept.index, rank}));
      kept.label = static_cast<std::int64_t>(real_at(classes, {kept.image, kept.index, rank}));
      rows.push_back(kept);
    }
  }
  return rows;
}

}  // namespace

BoxTransform transform_of(const SsdPostprocess& ssd) {
  return {.weights = ssd.weights, .clip = INFINITY, .format = BoxFormat::CENTER_SIZE};
}

NonMaxSuppression suppression_of(const SsdPostprocess& ssd) {
  return {.iou_threshold = ssd.iou_threshold,
          .score_threshold = std::nextafter(ssd.score_threshold, -INFINITY),
          .max_detections = ssd.max_detections,
          .max_per_class = ssd.regular ? ssd.max_per_class : kUnlimited};
}

std::int64_t rows_per_box(const SsdPostprocess& ssd, const Shape& scores) {
  return ssd.regular ? 1 : std::min(ssd.classes_per_detection, scores[2] - ssd.has_background);
}

}  // namespace detection

template <>
Description describe(const SsdPostprocess& ssd) {
  return {"ssd_postprocess",
          message("{}, iou {}", ssd.regular ? "regular" : "fast", ssd.iou_threshold)};
}

template <>
std::vector<TensorInfo> infer(const SsdPostprocess& ssd, Operands inputs) {
  using namespace detection;
  require_input_count(inputs, 3, 3);
  require_prediction_type(inputs[1], "scores");
  require_box_type(inputs[2], "anchors");
  require_rank(inputs[1], "scores", 3, 3);
  const Shape& scores = inputs[1].shape;
  require_shape(inputs[0], "deltas", {scores[0], scores[1], 4});
  require_shape(inputs[2], "anchors", {scores[1], 4});
  const std::int64_t classes = scores[2] - ssd.has_background;
  require(classes > 0, "scores has shape {}; expected a class that is not the background", scores);
  require(ssd.classes_per_detection > 0, "classes_per_detection is {}; expected 1 or more",
          ssd.classes_per_detection);

  const std::vector<Operand> decoded = {
      infer(transform_of(ssd), std::array{inputs[2], inputs[0]})[0],
      TensorInfo(DataType::F32, {scores[0], scores[1], ssd.regular ? classes : 1})};
  const std::int64_t boxes = infer(suppression_of(ssd), decoded)[1].count();
  return detection_outputs(boxes * rows_per_box(ssd, scores));
}

template <>
void reference(const SsdPostprocess& ssd, Views inputs, Views outputs) {
  using namespace detection;
  const Tensor decoded(TensorInfo{DataType::F32, inputs[0].info.shape});
  const TensorView& boxes = decoded;
  reference(transform_of(ssd), std::array{inputs[2], inputs[0]}, std::array{boxes});
  const Shape& shape = inputs[1].info.shape;
  const TensorView scores =
      columns_of(inputs[1], ssd.has_background, shape[2] - ssd.has_background);
  store_detections(ssd.regular
                       ? suppress(suppression_of(ssd), std::array{boxes, scores})
                       : suppress_by_best_class(ssd, boxes, scores, rows_per_box(ssd, shape)),
                   outputs);
}

}  // namespace weft

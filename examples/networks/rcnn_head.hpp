// Ren, He, Girshick and Sun (2015): the head of Faster R-CNN, from a backbone's features to boxes.
#pragma once

#include <cmath>

#include "support/layers.hpp"

namespace examples::rcnn {

using weft::BoxConvention;
using weft::Detections;
using weft::Proposals;
using weft::Tensor;
using weft::Value;

inline constexpr std::int64_t kHeight = 480;
inline constexpr std::int64_t kWidth = 640;
inline constexpr std::int64_t kStride = 16;
inline constexpr std::int64_t kChannels = 64;
inline constexpr std::int64_t kClasses = 21;  // The first is the background.

// Three sizes in three shapes, around the first cell.
inline Tensor cell_anchors() {
  std::vector<float> corners;
  for (const float side : {64.0F, 128.0F, 256.0F}) {
    for (const float ratio : {0.5F, 1.0F, 2.0F}) {
      const float x = side * std::sqrt(ratio) / 2;
      const float y = x / ratio;
      corners.insert(corners.end(), {-x, -y, x, y});
    }
  }
  return {{9, 4}, corners};
}

inline Proposals propose_regions(const Value& features, Layers& layers) {
  const Value hidden = relu(layers.conv(features, "rpn.conv", {kChannels, 3, 1, 1}));
  const Value objectness = layers.conv(hidden, "rpn.objectness", {9, 1});
  const Value deltas = layers.conv(hidden, "rpn.deltas", {9 * 4, 1});
  return generate_proposals(objectness, deltas, cell_anchors(),
                            {.image = {kHeight, kWidth},
                             .spatial_scale = 1.0F / kStride,
                             .post_nms_top_n = 100,
                             .convention = BoxConvention::TORCHVISION});
}

inline Detections detect(const Value& features, Layers& layers) {
  const Proposals proposals = propose_regions(features, layers);
  Value x = roi_align(features, proposals.rois,
                      {.size = {7, 7}, .spatial_scale = 1.0F / kStride, .sampling_ratio = 2});
  x = relu(layers.linear(flatten(x), "fc6", 256));
  x = relu(layers.linear(x, "fc7", 256));
  const Value scores = softmax(layers.linear(x, "classes", kClasses));
  const Value boxes = box_transform(proposals.rois, layers.linear(x, "deltas", kClasses * 4),
                                    {.weights = {10, 10, 5, 5}, .image = {kHeight, kWidth}});
  return non_max_suppression(boxes, scores,
                             {.score_threshold = 0.05F, .max_detections = 10, .first_class = 1},
                             {.count = proposals.count});
}

}  // namespace examples::rcnn

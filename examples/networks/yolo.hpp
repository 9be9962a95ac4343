// Redmon and Farhadi (2016), Tiny YOLOv2: 3 x 416 x 416 pixels to the scores of 20 detections.
#pragma once

#include "support/layers.hpp"

namespace examples {

// From [1, 5 x 25, 13, 13]: per anchor a box, its confidence and 20 classes.
inline weft::Detections yolo_head(const weft::Value& map) {
  using weft::Tensor;
  using weft::Value;
  constexpr int kCells = 13;
  const Value rows = transpose(reshape(map, {5, 25, kCells * kCells}), {2, 0, 1});
  const auto fields = [&](int first, int last) { return slice(rows, {{first}, {last}, {}, {-1}}); };

  std::vector<float> corners;
  for (int y = 0; y < kCells; ++y) {
    for (int x = 0; x < kCells; ++x)
      corners.insert(corners.end(), {static_cast<float>(x), static_cast<float>(y)});
  }
  const Tensor anchors(
      {5, 2}, std::vector{1.08F, 1.19F, 3.42F, 4.41F, 6.63F, 11.38F, 9.42F, 5.11F, 16.62F, 10.52F});
  const Value centres = sigmoid(fields(0, 2)) + Tensor({kCells * kCells, 1, 2}, corners);
  const Value boxes = weft::concat({centres, exp(fields(2, 4)) * anchors}, -1);
  const Value scores = sigmoid(fields(4, 5)) * softmax(fields(5, 25));
  return non_max_suppression(
      reshape(boxes, {-1, 4}), reshape(scores, {-1, 20}),
      {.score_threshold = 0.1F, .max_detections = 20, .format = weft::BoxFormat::CENTER_SIZE});
}

inline weft::Value tiny_yolo(weft::Value x, Layers& layers) {
  const auto conv = [&](const weft::Value& in, const std::string& name, int filters) {
    return leaky_relu(layers.conv_norm(in, name, filters, 3), 0.1F);
  };
  for (const int filters : {16, 32, 64, 128, 256}) {
    x = max_pool(conv(x, "conv" + std::to_string(filters), filters),
                 {.window = {2, 2}, .stride = {2, 2}});
  }
  x = max_pool(conv(x, "conv512", 512), {.window = {2, 2}, .padding = {0, 0, 1, 1}});
  x = conv(conv(x, "conv1024", 1024), "last", 512);
  return yolo_head(layers.conv(x, "head", {125, 1})).scores;
}

}  // namespace examples

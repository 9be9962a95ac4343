// Liu and others (2015), on MobileNet: 3 x 300 x 300 pixels to the scores of 20 detections.
#pragma once

#include "networks/mobilenet.hpp"
#include "support/layers.hpp"

namespace examples {

inline weft::Value ssd(const weft::Value& image, Layers& layers) {
  using weft::Value;
  constexpr int kClasses = 21;
  constexpr int kBoxesPerCell = 6;
  const std::vector<Value> backbone = mobilenet_v1_features(image, layers);
  std::vector<Value> maps{backbone[10], backbone[12]};
  for (const int filters : {512, 256, 256, 128}) {
    const std::string at = "extra" + std::to_string(maps.size() - 1);
    const Value narrow = relu6(layers.conv_norm(maps.back(), at + ".reduce", filters / 2, 1));
    maps.push_back(relu6(layers.conv_norm(narrow, at, filters, 3, 2)));
  }

  std::vector<Value> deltas;
  std::vector<Value> logits;
  std::vector<Value> anchors;
  float size = 60;
  for (const Value& map : maps) {
    const auto per_box = [&](const std::string& name, int values) {
      const Value y =
          layers.conv(map, name + std::to_string(anchors.size()), {kBoxesPerCell * values, 1});
      return reshape(transpose(y, {0, 2, 3, 1}), {1, -1, values});
    };
    deltas.push_back(per_box("deltas", 4));
    logits.push_back(per_box("logits", kClasses));
    anchors.push_back(prior_boxes(map, {{300, 300}, {size}, {size + 45}, {2, 3}}));
    size += 45;
  }
  return ssd_postprocess(concat(deltas), softmax(concat(logits)), concat(anchors, 0),
                         {.max_detections = 20})
      .scores;
}

}  // namespace examples

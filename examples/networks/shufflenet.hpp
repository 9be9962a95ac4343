// Zhang and others (2017), with three groups: 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value shufflenet(weft::Value x, Layers& layers) {
  constexpr int kGroups = 3;
  const weft::PoolOptions halve{.window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}};
  const auto stage = [&](const std::string& name, int filters, int units) {
    for (int i = 0; i < units; ++i) {
      const std::string at = name + "." + std::to_string(i);
      const std::int64_t channels = x.shape()[1];
      weft::Value y = relu(
          layers.conv_norm(x, at + ".compress", filters / 4, 1, 1, channels == 24 ? 1 : kGroups));
      y = layers.conv_norm(channel_shuffle(y, kGroups), at + ".depthwise", filters / 4, 3,
                           i == 0 ? 2 : 1, filters / 4);
      y = layers.conv_norm(y, at + ".expand", i == 0 ? filters - channels : filters, 1, 1, kGroups);
      x = relu(i == 0 ? weft::concat({average_pool(x, halve), y}) : y + x);
    }
  };
  x = max_pool(relu(layers.conv_norm(x, "conv1", 24, 3, 2)), halve);
  stage("stage2", 240, 4);
  stage("stage3", 480, 8);
  stage("stage4", 960, 4);
  return layers.classify(x);
}

}  // namespace examples

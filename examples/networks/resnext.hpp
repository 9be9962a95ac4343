// Xie and others (2016), ResNeXt-50 32x4d: 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value resnext50(weft::Value x, Layers& layers) {
  constexpr int kCardinality = 32;
  const auto stage = [&](const std::string& name, int width, int blocks, int stride) {
    for (int i = 0; i < blocks; ++i) {
      const std::string at = name + "." + std::to_string(i);
      weft::Value y = relu(layers.conv_norm(x, at + ".reduce", width, 1));
      y = relu(layers.conv_norm(y, at + ".grouped", width, 3, i == 0 ? stride : 1, kCardinality));
      y = layers.conv_norm(y, at + ".restore", 2 * width, 1);
      x = relu(y + (i == 0 ? layers.conv_norm(x, at + ".shortcut", 2 * width, 1, stride) : x));
    }
  };
  x = relu(layers.conv_norm(x, "conv1", 64, 7, 2));
  x = max_pool(x, {.window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}});
  stage("conv2", 128, 3, 1);
  stage("conv3", 256, 4, 2);
  stage("conv4", 512, 6, 2);
  stage("conv5", 1024, 3, 2);
  return layers.classify(x);
}

}  // namespace examples

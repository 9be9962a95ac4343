// Simonyan and Zisserman (2014), configuration D: 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value vgg16(weft::Value x, Layers& layers) {
  struct Stage {
    const char* name;
    int filters, layers;
  };
  constexpr Stage kStages[] = {{"conv1_", 64, 2},
                               {"conv2_", 128, 2},
                               {"conv3_", 256, 3},
                               {"conv4_", 512, 3},
                               {"conv5_", 512, 3}};
  for (const Stage& stage : kStages) {
    for (int i = 1; i <= stage.layers; ++i) {
      x = relu(layers.conv(x, stage.name + std::to_string(i), {stage.filters, 3, 1, 1}));
    }
    x = max_pool(x, {.window = {2, 2}, .stride = {2, 2}});
  }
  x = relu(layers.linear(flatten(x), "fc6", 4096));
  x = relu(layers.linear(x, "fc7", 4096));
  return layers.linear(x, "fc8", 1000);
}

}  // namespace examples

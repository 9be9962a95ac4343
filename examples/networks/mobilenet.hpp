// Howard and others (2017) and Sandler and others (2018): 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value relu6(const weft::Value& x) { return clamp(x, 0, 6); }

inline weft::Value depthwise(const weft::Value& x, Layers& layers, const std::string& name,
                             int stride) {
  return layers.conv_norm(x, name, x.shape()[1], 3, stride, x.shape()[1]);
}

// The result of each of the 13 separable blocks.
inline std::vector<weft::Value> mobilenet_v1_features(weft::Value x, Layers& layers) {
  struct Block {
    int filters, stride;
  };
  constexpr Block kBlocks[] = {{64, 1},  {128, 2},  {128, 1}, {256, 2}, {256, 1},
                               {512, 2}, {512, 1},  {512, 1}, {512, 1}, {512, 1},
                               {512, 1}, {1024, 2}, {1024, 1}};
  std::vector<weft::Value> features;
  x = relu6(layers.conv_norm(x, "conv0", 32, 3, 2));
  for (const Block& block : kBlocks) {
    const std::string at = "block" + std::to_string(features.size() + 1);
    x = relu6(depthwise(x, layers, at + ".depthwise", block.stride));
    x = features.emplace_back(relu6(layers.conv_norm(x, at + ".pointwise", block.filters, 1)));
  }
  return features;
}

inline weft::Value mobilenet_v1(const weft::Value& x, Layers& layers) {
  return layers.classify(mobilenet_v1_features(x, layers).back());
}

inline weft::Value mobilenet_v2(weft::Value x, Layers& layers) {
  struct Stage {
    int expansion, filters, blocks, stride;
  };
  constexpr Stage kStages[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                               {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};
  x = relu6(layers.conv_norm(x, "stem", 32, 3, 2));
  int count = 0;
  for (const Stage& stage : kStages) {
    for (int i = 0; i < stage.blocks; ++i) {
      const std::string at = "block" + std::to_string(++count);
      weft::Value y = x;
      if (stage.expansion > 1)
        y = relu6(layers.conv_norm(y, at + ".expand", stage.expansion * x.shape()[1], 1));
      y = relu6(depthwise(y, layers, at + ".depthwise", i == 0 ? stage.stride : 1));
      y = layers.conv_norm(y, at + ".project", stage.filters, 1);
      x = i == 0 ? y : y + x;
    }
  }
  return layers.classify(relu6(layers.conv_norm(x, "head", 1280, 1)));
}

}  // namespace examples

// Iandola and others (2016), version 1.1: 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value squeezenet(weft::Value x, Layers& layers) {
  const auto fire = [&](const std::string& at, int squeezed, int expanded) {
    x = relu(layers.conv(x, at + "/squeeze", {squeezed, 1}));
    x = weft::concat({relu(layers.conv(x, at + "/expand1x1", {expanded, 1})),
                      relu(layers.conv(x, at + "/expand3x3", {expanded, 3, 1, 1}))});
  };
  const weft::PoolOptions halve{.window = {3, 3}, .stride = {2, 2}, .ceil_mode = true};
  x = max_pool(relu(layers.conv(x, "conv1", {.filters = 64, .window = 3, .stride = 2})), halve);
  fire("fire2", 16, 64);
  fire("fire3", 16, 64);
  x = max_pool(x, halve);
  fire("fire4", 32, 128);
  fire("fire5", 32, 128);
  x = max_pool(x, halve);
  fire("fire6", 48, 192);
  fire("fire7", 48, 192);
  fire("fire8", 64, 256);
  fire("fire9", 64, 256);
  return flatten(global_average_pool(relu(layers.conv(x, "conv10", {1000, 1}))));
}

}  // namespace examples

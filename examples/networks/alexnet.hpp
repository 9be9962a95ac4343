// Krizhevsky, Sutskever and Hinton (2012): 3 x 227 x 227 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value alexnet(weft::Value x, Layers& layers) {
  const auto pool = [](const weft::Value& map) {
    return max_pool(map, {.window = {3, 3}, .stride = {2, 2}});
  };
  x = relu(layers.conv(x, "conv1", {.filters = 96, .window = 11, .stride = 4}));
  x = pool(lrn(x, {.size = 5}));
  x = relu(layers.conv(x, "conv2", {.filters = 256, .window = 5, .padding = 2, .groups = 2}));
  x = pool(lrn(x, {.size = 5}));
  x = relu(layers.conv(x, "conv3", {.filters = 384, .window = 3, .padding = 1}));
  x = relu(layers.conv(x, "conv4", {.filters = 384, .window = 3, .padding = 1, .groups = 2}));
  x = relu(layers.conv(x, "conv5", {.filters = 256, .window = 3, .padding = 1, .groups = 2}));
  x = flatten(pool(x));
  x = relu(layers.linear(x, "fc6", 4096));
  x = relu(layers.linear(x, "fc7", 4096));
  return layers.linear(x, "fc8", 1000);
}

}  // namespace examples

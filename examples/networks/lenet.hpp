// LeCun and others (1998), in Caffe's form: 1 x 28 x 28 pixels to 10 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value lenet(weft::Value x, Layers& layers) {
  const weft::PoolOptions halve{.window = {2, 2}, .stride = {2, 2}};
  x = max_pool(layers.conv(x, "conv1", {.filters = 20, .window = 5}), halve);
  x = max_pool(layers.conv(x, "conv2", {.filters = 50, .window = 5}), halve);
  x = relu(layers.linear(flatten(x), "ip1", 500));
  return layers.linear(x, "ip2", 10);
}

}  // namespace examples

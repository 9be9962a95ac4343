// Szegedy and others (2014): 3 x 224 x 224 pixels to 1000 logits.
#pragma once

#include "support/layers.hpp"

namespace examples {

inline weft::Value googlenet(weft::Value x, Layers& layers) {
  using weft::Value;
  const auto conv = [&](const Value& in, const std::string& name, int filters, int window,
                        int stride = 1) {
    return relu(layers.conv(in, name, {filters, window, stride, window / 2}));
  };
  const auto halve = [](const Value& in) {
    return max_pool(in, {.window = {3, 3}, .stride = {2, 2}, .ceil_mode = true});
  };
  const auto inception = [&](const std::string& at, int one, int to_three, int three, int to_five,
                             int five, int pooled) {
    x = weft::concat(
        {conv(x, at + "/1x1", one, 1),
         conv(conv(x, at + "/3x3_reduce", to_three, 1), at + "/3x3", three, 3),
         conv(conv(x, at + "/5x5_reduce", to_five, 1), at + "/5x5", five, 5),
         conv(max_pool(x, {.window = {3, 3}, .padding = {1, 1}}), at + "/pool_proj", pooled, 1)});
  };
  x = lrn(halve(conv(x, "conv1", 64, 7, 2)));
  x = halve(lrn(conv(conv(x, "conv2_reduce", 64, 1), "conv2", 192, 3)));
  // clang-format off
  //              1x1  reduce 3x3  reduce 5x5  pool
  inception("3a",  64,   96,  128,   16,   32,   32);
  inception("3b", 128,  128,  192,   32,   96,   64);
  x = halve(x);
  inception("4a", 192,   96,  208,   16,   48,   64);
  inception("4b", 160,  112,  224,   24,   64,   64);
  inception("4c", 128,  128,  256,   24,   64,   64);
  inception("4d", 112,  144,  288,   32,   64,   64);
  inception("4e", 256,  160,  320,   32,  128,  128);
  x = halve(x);
  inception("5a", 256,  160,  320,   32,  128,  128);
  inception("5b", 384,  192,  384,   48,  128,  128);
  // clang-format on
  return layers.classify(x);
}

}  // namespace examples

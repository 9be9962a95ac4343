// He, Zhang, Ren and Sun (2015): 3 x 224 x 224 pixels to 1000 logits. Strides and parameter names
// are those of torchvision and timm.
#pragma once

#include "support/layers.hpp"

namespace examples {

class ResNet {
 public:
  // `depth` is 18 or 50.
  ResNet(int depth, Layers& layers) : deep_(depth == 50), layers_(layers) {
    if (depth != 18 && depth != 50) {
      throw weft::Error("the depth is " + std::to_string(depth) + "; expected 18 or 50");
    }
  }

  weft::Value operator()(weft::Value x) {
    x = relu(conv_norm(x, "conv1", "bn1", 64, 7, 2));
    x = max_pool(x, {.window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}});
    // clang-format off
    //                     width  blocks         stride
    x = stage(x, "layer1",  64,   deep_ ? 3 : 2, 1);
    x = stage(x, "layer2", 128,   deep_ ? 4 : 2, 2);
    x = stage(x, "layer3", 256,   deep_ ? 6 : 2, 2);
    x = stage(x, "layer4", 512,   deep_ ? 3 : 2, 2);
    // clang-format on
    return layers_.classify(x);
  }

 private:
  weft::Value stage(weft::Value x, const std::string& name, int width, int blocks, int stride) {
    for (int index = 0; index < blocks; ++index) {
      x = block(x, name + "." + std::to_string(index) + ".", width, index == 0 ? stride : 1);
    }
    return x;
  }

  weft::Value block(const weft::Value& x, const std::string& at, int width, int stride) {
    weft::Value y = x;
    if (deep_) {
      y = relu(conv_norm(y, at + "conv1", at + "bn1", width, 1, 1));
      y = relu(conv_norm(y, at + "conv2", at + "bn2", width, 3, stride));
      y = conv_norm(y, at + "conv3", at + "bn3", 4 * width, 1, 1);
    } else {
      y = relu(conv_norm(y, at + "conv1", at + "bn1", width, 3, stride));
      y = conv_norm(y, at + "conv2", at + "bn2", width, 3, 1);
    }
    if (y.shape()[1] == x.shape()[1]) return relu(y + x);
    return relu(y +
                conv_norm(x, at + "downsample.0", at + "downsample.1", y.shape()[1], 1, stride));
  }

  weft::Value conv_norm(const weft::Value& x, const std::string& conv, const std::string& norm,
                        std::int64_t filters, int window, int stride) {
    const ConvLayer layer{filters, window, stride, window / 2, 1, false};
    return layers_.batch_norm(layers_.conv(x, conv, layer), norm);
  }

  bool deep_;
  Layers& layers_;
};

}  // namespace examples

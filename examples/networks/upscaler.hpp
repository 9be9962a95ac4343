// Super-resolution by sub-pixel convolution (Shi and others, 2016): convolutions at the input's
// size, whose last channels become the pixels of a block.
#pragma once

#include <cmath>
#include <numbers>
#include <string>

#include <weft/weft.hpp>

namespace examples {

// Layers conv1, conv2 and so on, with ReLU between them; each has odd sides and may have a bias. If
// the first takes one channel, each colour goes through by itself. The last one sets the scale.
inline weft::Value upscale(const weft::Value& image, const weft::Weights& weights,
                           weft::PadMode borders) {
  using namespace weft;
  const std::int64_t colours = weights["conv1.weight"].info.shape[1];
  const auto swap_batch = [&](const Value& x) {
    return colours == 1 ? transpose(x, {1, 0, 2, 3}) : x;
  };
  Value x = swap_batch(image);
  for (int layer = 1; weights.contains("conv" + std::to_string(layer) + ".weight"); ++layer) {
    const std::string name = "conv" + std::to_string(layer);
    const Tensor filters = weights[name + ".weight"];
    const Value bias = weights.contains(name + ".bias") ? weights[name + ".bias"] : Value{};
    if (layer > 1) x = relu(x);
    x = pad(x, {.before = {filters.info.shape[2] / 2, filters.info.shape[3] / 2}, .mode = borders});
    x = conv2d(x, filters, bias).named(name);
  }
  const std::int64_t scale = std::lround(std::sqrt(x.shape()[1] / colours));
  return swap_batch(depth_to_space(x, scale, BlockOrder::CRD));
}

// The taps that interpolate at `offset` pixels from their middle, by Lanczos's window of three
// lobes.
inline std::vector<float> lanczos_taps(double offset) {
  constexpr int kLobes = 3;
  const auto sinc = [](double x) {
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
  };
  std::vector<float> taps;
  double total = 0;
  for (int pixel = -kLobes; pixel <= kLobes; ++pixel) {
    const double x = pixel - offset;
    total += taps.emplace_back(std::abs(x) < kLobes ? sinc(x) * sinc(x / kLobes) : 0);
  }
  for (float& tap : taps) tap /= total;
  return taps;
}

// Weights that need no training: one layer interpolates each column of a block, the next each row.
inline weft::Weights lanczos_weights(std::int64_t scale) {
  std::vector<float> across;
  std::vector<float> down;
  for (std::int64_t place = 0; place < scale; ++place) {
    const std::vector<float> taps = lanczos_taps((place + 0.5) / scale - 0.5);
    across.insert(across.end(), taps.begin(), taps.end());
    for (std::int64_t column = 0; column < scale; ++column) {
      for (std::int64_t channel = 0; channel < scale; ++channel) {
        for (const float tap : taps) down.push_back(channel == column ? tap : 0);
      }
    }
  }
  const std::int64_t side = std::ssize(across) / scale;
  weft::Weights weights;
  weights.set("conv1.weight", {{scale, 1, 1, side}, across});
  weights.set("conv2.weight", {{scale * scale, scale, side, 1}, down});
  return weights;
}

}  // namespace examples

#include "support/layers.hpp"

#include <cmath>

namespace examples {

using namespace weft;

Tensor seeded_tensor(const Shape& shape, std::uint64_t seed, float reach, float centre) {
  Tensor tensor(TensorInfo{DataType::F32, shape});
  // Knuth's 64-bit congruential generator: the same numbers on every platform, and quick.
  std::uint64_t state = (seed + 1) * 0x9e3779b97f4a7c15;
  for (float& value : tensor.elements<float>()) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = centre + reach * (static_cast<float>(state >> 40) * 0x1p-23F - 1);
  }
  return tensor;
}

Tensor Layers::parameter(const std::string& name, const Shape& shape, float reach, float centre) {
  if (!weights_) return seeded_tensor(shape, ++seed_, reach, centre);
  Tensor stored = (*weights_)[name];
  if (stored.info.shape != shape) {
    throw Error(name + " has shape " + to_string(stored.info.shape) + "; this network takes " +
                to_string(shape));
  }
  if (stored.info.type == DataType::F32) return stored;
  Tensor widened(TensorInfo{DataType::F32, shape});
  store_reals(to_reals(stored), widened);
  return widened;
}

// He's scale: a variance of 2 / fan-in.
Tensor Layers::filters(const std::string& name, const Shape& shape) {
  const auto fan_in = static_cast<float>(shape.slice(1, shape.rank()).product());
  return parameter(name + ".weight", shape, std::sqrt(6 / fan_in));
}

Value Layers::conv(const Value& x, const std::string& name, const ConvLayer& layer) {
  const Tensor weights =
      filters(name, {layer.filters, x.shape()[1] / layer.groups, layer.window, layer.window});
  const Value bias = layer.bias ? parameter(name + ".bias", {layer.filters}, 0.1F) : Value{};
  return conv2d(x, weights, bias,
                {.stride = {layer.stride, layer.stride},
                 .padding = {layer.padding, layer.padding},
                 .groups = layer.groups})
      .named(name);
}

Value Layers::linear(const Value& x, const std::string& name, std::int64_t outputs) {
  const Tensor weights = filters(name, {outputs, x.shape()[-1]});
  return weft::linear(x, weights, parameter(name + ".bias", {outputs}, 0.1F)).named(name);
}

Value Layers::batch_norm(const Value& x, const std::string& name) {
  const Shape channels{x.shape()[1]};
  const Tensor scale = parameter(name + ".weight", channels, 0.2F, 0.8F);
  const Tensor bias = parameter(name + ".bias", channels, 0.1F);
  const Tensor mean = parameter(name + ".running_mean", channels, 0.1F);
  const Tensor variance = parameter(name + ".running_var", channels, 0.2F, 1);
  return weft::batch_norm(x, scale, bias, mean, variance).named(name);
}

}  // namespace examples

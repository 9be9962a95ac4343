// Layers with parameters, so that a network reads like its paper's table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <weft/weft.hpp>

namespace examples {

// Seeded numbers, spread evenly between `centre - reach` and `centre + reach`.
weft::Tensor seeded_tensor(const weft::Shape& shape, std::uint64_t seed, float reach = 1,
                           float centre = 0);

struct ConvLayer {
  std::int64_t filters;
  std::int64_t window;
  std::int64_t stride = 1;
  std::int64_t padding = 0;
  std::int64_t groups = 1;
  bool bias = true;
};

// Parameters have PyTorch's names: NAME.weight, NAME.bias, NAME.running_mean, NAME.running_var.
class Layers {
 public:
  // Without weights, parameters are seeded, and scaled so that the signal reaches the last layer.
  explicit Layers(std::optional<weft::Weights> weights = {}) : weights_(std::move(weights)) {}

  weft::Value conv(const weft::Value& x, const std::string& name, const ConvLayer& layer);
  weft::Value linear(const weft::Value& x, const std::string& name, std::int64_t outputs);
  weft::Value batch_norm(const weft::Value& x, const std::string& name);

  // A convolution with no bias that keeps the size at stride 1, and then a batch norm.
  weft::Value conv_norm(const weft::Value& x, const std::string& name, std::int64_t filters,
                        std::int64_t window, std::int64_t stride = 1, std::int64_t groups = 1) {
    const ConvLayer layer{filters, window, stride, window / 2, groups, false};
    return batch_norm(conv(x, name, layer), name + ".norm");
  }
  // Global average pooling, and then the fully connected layer "fc".
  weft::Value classify(const weft::Value& x, std::int64_t classes = 1000) {
    return linear(flatten(global_average_pool(x)), "fc", classes);
  }

 private:
  weft::Tensor parameter(const std::string& name, const weft::Shape& shape, float reach,
                         float centre = 0);
  weft::Tensor filters(const std::string& name, const weft::Shape& shape);

  std::optional<weft::Weights> weights_;
  std::uint64_t seed_ = 0;
};

}  // namespace examples

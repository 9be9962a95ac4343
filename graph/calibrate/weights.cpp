#include "graph/calibrate/weights.hpp"

#include <algorithm>
#include <cmath>

#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>

#include "compute/message.hpp"
#include "compute/relayout.hpp"
#include "graph/builtin_node.hpp"
#include "graph/calibrate/histogram.hpp"

namespace weft::calibrate {
namespace {

// Leaves half of an int32 to the products.
constexpr double kMostBiasSteps = 1 << 30;
// Kernels multiply their sums by no more than this, so that the result is finite.
constexpr float kGreatestStep = 0x1p96F;

// The weights of one channel of the result, `stride` apart.
struct Filter {
  const float* reals;
  std::int8_t* codes;
  std::int64_t size;
  std::int64_t stride;
};

struct Sums {
  double squared_error = 0;
  double energy = 0;
};

float scale_of(const Filter& filter, double least) {
  float reach = 0;
  for (std::int64_t i = 0; i < filter.size; ++i) {
    const float magnitude = std::abs(filter.reals[i * filter.stride]);
    if (magnitude <= reach) [[likely]]
      continue;
    require(std::isfinite(magnitude), "a weight is {}; expected a finite number", magnitude);
    reach = magnitude;
  }
  return static_cast<float>(std::max({reach / 127.0, least, kLeastScale}));
}

// Returns how far that shifts the mean of the result. `means` has one per channel of the filter.
double round_filter(const Filter& filter, float scale, std::span<const double> means, Sums& sums) {
  const std::int64_t taps = filter.size / std::ssize(means);
  double shift = 0;
  std::int64_t at = 0;
  for (const double mean : means) {
    for (std::int64_t tap = 0; tap < taps; ++tap, at += filter.stride) {
      const double real = filter.reals[at];
      filter.codes[at] = static_cast<std::int8_t>(std::lrint(real / scale));
      const double error = filter.codes[at] * static_cast<double>(scale) - real;
      shift += error * mean;
      sums.squared_error += error * error;
      sums.energy += real * real;
    }
  }
  return shift;
}

}  // namespace

int summed_axis(const INode& product) { return descriptor_of<Conv>(product) ? 1 : -1; }

ProductCodes product_codes(const INode& product, Operands inputs, float input_scale,
                           std::span<const double> input_means) {
  const Conv* conv = descriptor_of<Conv>(product);
  const int axis = conv || descriptor_of<MatMul>(product)->transpose_b ? 0 : 1;
  const Tensor reals = laid_out(inputs[1].constant->load(), inputs[1].row_major());
  const std::int64_t channels = reals.info.shape[axis];
  const std::int64_t size = reals.info.count() / channels;
  const std::int64_t groups = conv ? conv->groups : 1;
  const std::size_t group_size = input_means.size() / groups;
  std::vector<double> bias =
      inputs.size() > 2 ? to_reals(inputs[2].constant->load()) : std::vector<double>(channels);

  ProductCodes codes{Tensor(TensorInfo{DataType::I8, reals.info.shape}), {}, 0};
  std::vector<float> scales;
  std::vector<float> bias_scales;
  Sums sums;
  for (std::int64_t m = 0; m < channels; ++m) {
    const std::int64_t first = axis == 0 ? m * size : m;
    const Filter filter{static_cast<const float*>(reals.data) + first,
                        static_cast<std::int8_t*>(codes.weights.data) + first, size,
                        axis == 0 ? 1 : channels};
    require(std::isfinite(bias[m]), "a bias is {}; expected a finite number", bias[m]);
    scales.push_back(scale_of(filter, std::abs(bias[m]) / input_scale / kMostBiasSteps));
    bias_scales.push_back(input_scale * scales.back());
    require(bias_scales.back() <= kGreatestStep,
            "its inputs and weights are too large for integers, whose sums would have steps of "
            "{:.3g}; keep it in float",
            bias_scales.back());
    const std::size_t group = m / (channels / groups);
    bias[m] -= round_filter(filter, scales.back(),
                            input_means.subspan(group * group_size, group_size), sums);
  }
  reals.release_pages();

  const std::vector<std::int32_t> zeros(channels);
  codes.weights.info.quantization = {scales, zeros, axis};
  codes.error = sums.energy == 0 ? 0 : std::sqrt(sums.squared_error / sums.energy);
  if (conv || inputs.size() > 2) {
    codes.bias = Tensor(TensorInfo{DataType::I32, {channels}, {bias_scales, zeros, 0}});
    store_reals(bias, codes.bias);
  }
  return codes;
}

}  // namespace weft::calibrate

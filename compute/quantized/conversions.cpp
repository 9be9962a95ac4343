#include "compute/quantized/conversions.hpp"

#include <algorithm>
#include <cmath>

#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// The stored numbers, repeated if there is only one.
template <class T>
std::vector<T> numbers_of(const Operand& parameter, std::int64_t count) {
  Tensor stored = parameter.constant->load();
  stored.info.quantization = {};
  const std::vector<double> numbers = to_reals(stored);
  if (numbers.size() == 1) return std::vector<T>(count, static_cast<T>(numbers[0]));
  return {numbers.begin(), numbers.end()};
}

}  // namespace

std::array<Tensor, 2> conversion_parameters(const Quantization& quantization, const Shape& shape) {
  std::vector<float> scales{quantization.scale()};
  std::vector<std::int32_t> zero_points{quantization.zero_point()};
  for (std::size_t channel = 1; channel < quantization.channels(); ++channel) {
    scales.push_back(quantization.scale(channel));
    zero_points.push_back(quantization.zero_point(channel));
  }
  Shape column;
  if (scales.size() > 1) {
    const TensorInfo fitting(DataType::I32, shape, quantization);
    column = Dims::filled(fitting.rank() - quantization.axis(), 1);
    column[0] = std::ssize(scales);
  }
  return {Tensor(column, scales), Tensor(column, zero_points)};
}

std::optional<Quantization> fixed_quantization(Operands inputs) {
  const Shape& shape = inputs[0].shape;
  if (!inputs[1].constant || !inputs[2].constant || inputs[1].type == DataType::F64) return {};
  const Shape both = broadcast_shapes(inputs[1].shape, inputs[2].shape);
  const std::int64_t count = both.product();
  const auto varying = std::ranges::find(both, count);
  if (count == 0 || broadcast_shapes(shape, both) != shape ||
      (count > 1 && varying == both.end())) {
    return {};
  }
  std::vector<float> scales = numbers_of<float>(inputs[1], count);
  if (!std::ranges::all_of(scales, [](float scale) { return scale > 0 && std::isfinite(scale); })) {
    return {};
  }
  const int axis = count > 1 ? shape.rank() - static_cast<int>(both.end() - varying) : 0;
  return Quantization(std::move(scales), numbers_of<std::int32_t>(inputs[2], count), axis);
}

}  // namespace weft

// What the tests of quantised graphs share.
#pragma once

#include <cmath>

#include "tests/graph/graph_test.hpp"

namespace weft::test {

// Builds the parts of a quantised graph, with scales that keep most codes off the bounds.
struct Parts {
  Random random{};
  std::optional<DataType> only_type = DataType::I8;

  DataType any_type() { return only_type.value_or(random.pick({DataType::I8, DataType::U8})); }
  Quantization any_scale(DataType type) {
    const auto zero_point = static_cast<std::int32_t>(random.integer(-30, 30));
    return {static_cast<float>(random.real(0.02, 0.04)),
            zero_point + (type == DataType::U8 ? 128 : 0)};
  }
  TensorInfo any_codes(const Shape& shape) {
    const DataType type = any_type();
    return {type, shape, any_scale(type)};
  }

  Value codes(const Value& x) {
    const DataType type = any_type();
    return quantize(x, type, any_scale(type));
  }
  Value rounded(const Value& x) { return dequantize(codes(x)); }
  Value constant(const Shape& shape) { return dequantize(random.bits(any_codes(shape))); }

  // With a scale for each index of `axis`.
  Value weights(const Shape& shape, int axis = 0) {
    const double depth = static_cast<double>(shape.product()) / static_cast<double>(shape[axis]);
    std::vector<float> scales(shape[axis]);
    for (float& scale : scales) scale = random.real(0.004, 0.01) / std::sqrt(depth);
    const Quantization steps(scales, std::vector<std::int32_t>(scales.size()), axis);
    return dequantize(random.tensor({DataType::I8, shape, steps}, -127, 127));
  }

  Value conv(const Value& x, std::int64_t filters, std::int64_t side, std::int64_t stride = 1,
             std::int64_t groups = 1) {
    const Value filter = weights({filters, x.shape()[1] / groups, side, side});
    return conv2d(x, filter, random.floats({filters}),
                  {.stride = {stride, stride}, .padding = {side / 2, side / 2}, .groups = groups});
  }
};

// The operators of each step that computes.
inline std::vector<std::string> computed_in(const Plan& plan) {
  std::vector<std::string> steps;
  for (const PlanStep& step : plan.steps) {
    if (step.kind == PlanStep::Kind::COMPUTE) steps.push_back(step.operators);
  }
  return steps;
}

// The operators of each step that gives floats or reads them.
inline std::vector<std::string> floats_in(const Plan& plan) {
  const auto gives_floats = [&](int row) {
    const std::vector<TensorInfo>& outputs = plan.steps[row].outputs;
    return !outputs.empty() && is_float(outputs[0].type);
  };
  std::vector<std::string> steps;
  for (int row = 0; row < std::ssize(plan.steps); ++row) {
    const PlanStep& step = plan.steps[row];
    if (step.kind == PlanStep::Kind::COMPUTE &&
        (gives_floats(row) || std::ranges::any_of(step.sources, gives_floats))) {
      steps.push_back(step.operators);
    }
  }
  return steps;
}

using Strings = std::vector<std::string>;

}  // namespace weft::test

#include "compute/dense/conv.hpp"

#include "compute/dense/epilogue.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// A tap that lies inside the input, as offsets into one channel of the input and of a filter.
struct Tap {
  std::int64_t input;
  std::int64_t filter;
};

std::vector<Tap> taps_at(const Window& window, const Dims& position) {
  std::vector<Tap> taps;
  std::int64_t filter = 0;
  for_each_index(window.size, [&](const Dims& tap) {
    std::int64_t input = 0;
    bool inside = true;
    for (int axis = 0; axis < window.rank(); ++axis) {
      const std::int64_t source = window.source(axis, position[axis], tap[axis]);
      inside = inside && source >= 0 && source < window.input[axis];
      if (inside) input = input * window.input[axis] + source;
    }
    if (inside) taps.push_back({input, filter});
    ++filter;
  });
  return taps;
}

}  // namespace

Window conv_window(const Conv& conv, const Shape& input, const Shape& weights) {
  return resolve_window(
      input, {weights.slice(2, weights.rank()), conv.stride, conv.padding, conv.dilation});
}

double Conv::operations(const Signature& signature) const {
  const Shape& weights = signature.inputs[1].shape;
  return 2.0 * static_cast<double>(signature.outputs[0].count()) *
         static_cast<double>(weights.slice(1, weights.rank()).product());
}

template <>
Description describe(const Conv& conv) {
  std::string parameters;
  const auto show = [&](std::string_view name, const auto& value) {
    parameters += message("{}{} {}", parameters.empty() ? "" : ", ", name, value);
  };
  if (!conv.stride.empty()) show("stride", conv.stride);
  if (!conv.padding.empty()) show("padding", conv.padding);
  if (!conv.dilation.empty()) show("dilation", conv.dilation);
  if (conv.groups != 1) show("groups", conv.groups);
  return {"conv", parameters};
}

template <>
std::vector<TensorInfo> infer(const Conv& conv, Operands inputs) {
  check_dense_inputs(conv.epilogue, inputs);
  const Operand& x = inputs[0];
  const Operand& weights = inputs[1];
  require_rank(x, "the input", 3, 5);
  require_rank(weights, "the weights", x.rank(), x.rank());
  const std::int64_t most_groups = std::max({x.shape[1], weights.shape[0], std::int64_t{1}});
  require(conv.groups > 0 && conv.groups <= most_groups && x.shape[1] % conv.groups == 0 &&
              weights.shape[0] % conv.groups == 0,
          "groups is {}; expected a divisor of the {} input and {} output channels", conv.groups,
          x.shape[1], weights.shape[0]);
  require(weights.shape[1] == x.shape[1] / conv.groups,
          "the weights {} take {} channels per group, but the input {} has {}", weights.shape,
          weights.shape[1], x.shape, x.shape[1] / conv.groups);

  const Window window = conv_window(conv, x.shape, weights.shape);
  require_padding_within_limit(window);
  const Shape output = joined({x.shape[0], weights.shape[0]}, window.output);
  check_epilogue(conv.epilogue, inputs, output, 1);
  return {{x.type, output}};
}

std::vector<double> conv_sums(const Conv& conv, const TensorView& input, const TensorView& kernel) {
  const Shape& x_shape = input.info.shape;
  const Shape& w_shape = kernel.info.shape;
  const Window window = conv_window(conv, x_shape, w_shape);
  const std::vector<double> x = to_reals(input);
  const std::vector<double> weights = to_reals(kernel);
  const std::int64_t filters = w_shape[0];
  const std::int64_t depth = w_shape[1];
  const std::int64_t input_plane = window.input.product();
  const std::int64_t filter_plane = window.size.product();
  const std::int64_t output_plane = window.output.product();

  std::vector<double> sums(x_shape[0] * filters * output_plane);
  if (sums.empty() || depth == 0) return sums;
  std::int64_t pixel = 0;
  for_each_index(window.output, [&](const Dims& position) {
    const std::vector<Tap> taps = taps_at(window, position);
    for (std::int64_t n = 0; n < x_shape[0]; ++n) {
      for (std::int64_t m = 0; m < filters; ++m) {
        const std::int64_t first_channel = n * x_shape[1] + m / (filters / conv.groups) * depth;
        double sum = 0;
        for (std::int64_t c = 0; c < depth; ++c) {
          for (const Tap& tap : taps) {
            sum += x[(first_channel + c) * input_plane + tap.input] *
                   weights[(m * depth + c) * filter_plane + tap.filter];
          }
        }
        sums[(n * filters + m) * output_plane + pixel] = sum;
      }
    }
    ++pixel;
  });
  return sums;
}

template <>
void reference(const Conv& conv, Views inputs, Views outputs) {
  finish_reference(conv.epilogue, inputs, conv_sums(conv, inputs[0], inputs[1]), outputs[0], 1);
}

}  // namespace weft

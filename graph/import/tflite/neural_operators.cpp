// The operators that compute.
#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/same_padding.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = const Operator&;

// The options of convolutions and pools begin with the padding, and the strides across and down.
WindowParameters window_of(Op op, const Value& x, const Dims& size, const Dims& dilation = {}) {
  WindowParameters window{size, {op.number(2), op.number(1)}, {}, dilation};
  constexpr int kSame = 0;
  if (op.enumerator(0) == kSame) window.padding = same_padding(x.shape(), window, true);
  return window;
}

// The dilations across and down follow the activation.
Value convolve(Op op, const Value& weights, int activation_field) {
  const Value x = channels_first(op.input(0));
  const Shape filter = weights.shape();
  const Dims dilation{op.number(activation_field + 2, 1), op.number(activation_field + 1, 1)};
  const WindowParameters window = window_of(op, x, filter.slice(2, 4), dilation);
  const std::int64_t groups = x.shape()[1] / std::max<std::int64_t>(filter[1], 1);
  const Value y =
      conv(x, weights, op.optional_input(2), {window.stride, window.padding, dilation, groups});
  return channels_last(op.activated(activation_field, y));
}

Translator pool(Value (*function)(const Value&, const PoolOptions&)) {
  return single([function](Op op) {
    const Value x = channels_first(op.input(0));
    const WindowParameters window = window_of(op, x, {op.number(4), op.number(3)});
    return channels_last(
        op.activated(5, function(x, {window.size, window.stride, window.padding})));
  });
}

Value fully_connected(Op op) {
  require(op.enumerator(1) == 0, "shuffled weights are not supported");
  const Value& weights = op.input(1);
  require_rank(weights.info(), "the weights", 2, 2);
  const bool keeps_axes = op.flag(2);
  const Value x = keeps_axes ? op.input(0) : reshape(op.input(0), {-1, weights.shape()[1]});
  return op.activated(0, linear(x, weights, op.optional_input(2)));
}

Value batch_matmul(Op op) {
  const auto operand = [&](int index) {
    Dims order;
    for (int axis = 0; axis < op.input(index).shape().rank(); ++axis) order.push_back(axis);
    if (!op.flag(index) || order.rank() < 2) return op.input(index);
    std::swap(order[-1], order[-2]);
    return transpose(op.input(index), order);
  };
  return matmul(operand(0), operand(1));
}

Value response_norm(Op op) {
  const std::int64_t size = 2 * op.number(0) + 1;
  const float alpha = op.options.scalar<float>(2) * static_cast<float>(size);
  return channels_last(lrn(channels_first(op.input(0)), {size, alpha, op.options.scalar<float>(3),
                                                         op.options.scalar<float>(1)}));
}

Value gaussian_error_unit(Op op) {
  const Value& x = op.input(0);
  if (!op.flag(0)) return gelu(x);
  return 0.5F * x * (1.0F + tanh(0.7978845608F * (x + 0.044715F * x * x * x)));
}

Translator unary(Value (*function)(const Value&)) {
  return single([function](Op op) { return function(op.input(0)); });
}

// Of these, only the four arithmetic operators have options.
Translator binary(Value (*function)(const Value&, const Value&)) {
  return single([function](Op op) { return op.activated(0, function(op.input(0), op.input(1))); });
}

// No axes means no reduction, and an axis may be listed twice.
Translator reduction(Value (*function)(const Value&, const Dims&, const ReduceOptions&)) {
  return single([function](Op op) {
    Dims axes;
    for (const std::int64_t listed : op.integers(1)) {
      const int axis = resolve_axis(listed, op.input(0).shape().rank());
      if (std::ranges::count(axes, axis) == 0) axes.push_back(axis);
    }
    return axes.empty() ? op.input(0) : function(op.input(0), axes, {.keep_dims = op.flag(0)});
  });
}

Translator index_of(Value (*function)(const Value&, const Dims&, const IndexOptions&)) {
  return single([function](Op op) {
    return function(op.input(0), {op.integer(1)}, {.index_type = op.outputs[0].type});
  });
}

}  // namespace

Translators neural_translators() {
  using X = const Value&;
  return {
      {"ABS", unary(abs)},
      {"ADD", binary(operator+)},
      {"ARG_MAX", index_of(argmax)},
      {"ARG_MIN", index_of(argmin)},
      {"AVERAGE_POOL_2D", pool(average_pool)},
      {"BATCH_MATMUL", single(batch_matmul)},
      {"CAST", single([](Op op) { return cast(op.input(0), op.outputs[0].type); })},
      {"CEIL", unary(ceil)},
      {"CONV_2D", single([](Op op) { return convolve(op, channels_first(op.input(1)), 3); })},
      {"DEPTHWISE_CONV_2D",
       single([](Op op) { return convolve(op, transpose(op.input(1), {3, 0, 1, 2}), 4); })},
      {"DEQUANTIZE",
       unary([](X x) { return x.info().type == DataType::F32 ? x : cast(x, DataType::F32); })},
      {"DIV", binary(operator/)},
      {"ELU", unary([](X x) { return elu(x); })},
      {"EQUAL", binary(equal)},
      {"EXP", unary(exp)},
      {"FLOOR", unary(floor)},
      {"FULLY_CONNECTED", single(fully_connected)},
      {"GELU", single(gaussian_error_unit)},
      {"GREATER", binary(greater)},
      {"GREATER_EQUAL", binary(greater_equal)},
      {"HARD_SWISH", unary(hard_swish)},
      {"L2_POOL_2D", pool(l2_pool)},
      {"LEAKY_RELU",
       single([](Op op) { return leaky_relu(op.input(0), op.options.scalar<float>(0)); })},
      {"LESS", binary(less)},
      {"LESS_EQUAL", binary(less_equal)},
      {"LOCAL_RESPONSE_NORMALIZATION", single(response_norm)},
      {"LOG", unary(log)},
      {"LOGISTIC", unary(sigmoid)},
      {"LOG_SOFTMAX", unary([](X x) { return log_softmax(x); })},
      {"MAXIMUM", binary(maximum)},
      {"MAX_POOL_2D", pool(max_pool)},
      {"MEAN", reduction(reduce_mean)},
      {"MINIMUM", binary(minimum)},
      {"MUL", binary(operator*)},
      {"NEG", unary(operator-)},
      {"POW", binary(pow)},
      {"PRELU", binary(prelu)},
      {"QUANTIZE", unary([](X x) { return x; })},
      {"REDUCE_MAX", reduction(reduce_max)},
      {"REDUCE_MIN", reduction(reduce_min)},
      {"REDUCE_PROD", reduction(reduce_product)},
      {"RELU", unary(relu)},
      {"RELU6", unary([](X x) { return clamp(x, 0, 6); })},
      {"RELU_0_TO_1", unary([](X x) { return clamp(x, 0, 1); })},
      {"RELU_N1_TO_1", unary([](X x) { return clamp(x, -1, 1); })},
      {"ROUND", unary(round)},
      {"RSQRT", unary([](X x) { return 1.0F / sqrt(x); })},
      {"SELECT_V2", single([](Op op) { return where(op.input(0), op.input(1), op.input(2)); })},
      {"SOFTMAX", single([](Op op) { return softmax(op.input(0) * op.options.scalar<float>(0)); })},
      {"SQRT", unary(sqrt)},
      {"SQUARE", unary([](X x) { return x * x; })},
      {"SQUARED_DIFFERENCE", binary([](X x, X y) { return (x - y) * (x - y); })},
      {"SUB", binary(operator-)},
      {"SUM", reduction(reduce_sum)},
      {"TANH", unary(tanh)},
  };
}

}  // namespace weft::tflite

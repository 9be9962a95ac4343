// Convolutions, products, pools, resizing and normalisations.
#include <algorithm>

#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/same_padding.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

// Where the options of a convolution lie. The padding is always the first.
struct ConvFields {
  Dims strides;  // Outermost axis first, as are the dilations.
  int activation;
  Dims dilations;
};

ConvFields fields_3d() { return {.strides = {1, 3, 2}, .activation = 4, .dilations = {5, 7, 6}}; }

Dims numbers(Op op, const Dims& fields, std::int32_t otherwise = 0) {
  Dims values;
  for (const std::int64_t field : fields) values.push_back(op.number(field, otherwise));
  return values;
}

// `window` with the padding that the options give it over `tensor`.
WindowParameters padded(Op op, const Shape& tensor, WindowParameters window) {
  constexpr int kSame = 0;
  if (op.choice(0, "padding", 2) == kSame) window.padding = same_padding(tensor, window, true);
  return window;
}

WindowParameters window_of(Op op, const ConvFields& fields, const Shape& tensor,
                           const Shape& filter) {
  return padded(op, tensor,
                {filter.slice(2, filter.rank()),
                 numbers(op, fields.strides),
                 {},
                 numbers(op, fields.dilations, 1)});
}

// `order` brings the weights' axes into Weft's.
Value convolve(Op op, const ConvFields& fields, const Dims& order) {
  const Value x = channels_first(op.input(0), fields.strides.rank());
  const Value weights = transpose(op.input(1), order);
  const WindowParameters window = window_of(op, fields, x.shape(), weights.shape());
  const std::int64_t groups = x.shape()[1] / std::max<std::int64_t>(weights.shape()[1], 1);
  const Value y = conv(x, weights, op.optional_input(2),
                       {window.stride, window.padding, window.dilation, groups});
  return channels_last(op.activated(fields.activation, y));
}

Value conv_2d(Op op) {
  op.ignore({6});  // The type of a quantised bias.
  return convolve(op, {.strides = {2, 1}, .activation = 3, .dilations = {5, 4}}, {0, 3, 1, 2});
}

Value depthwise_conv_2d(Op op) {
  op.ignore({3});  // The multiplier, which the weights have too.
  return convolve(op, {.strides = {2, 1}, .activation = 4, .dilations = {6, 5}}, {3, 0, 1, 2});
}

// Inputs: the result's shape, the weights, x and a bias. The options are those of the convolution
// that leads from that shape back to x.
Value convolve_transposed(Op op, const ConvFields& fields, const Dims& order) {
  const int rank = fields.strides.rank();
  const Value x = channels_first(op.input(2), rank);
  const Value weights = transpose(op.input(1), order);
  require_shape(op.input(0).info(), "the result's shape", {rank + 2});
  const Shape result = joined(x.shape().slice(0, 2), op.dims(0).slice(1, rank + 1));
  const Window window = resolve_window(result, window_of(op, fields, result, weights.shape()));
  require(window.output == x.shape().slice(2, rank + 2),
          "a result of {} does not fit an input of {}", op.dims(0), op.input(2).shape());

  ConvTransposeOptions options{window.stride, window.before, window.dilation};
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t end =
        window.source(axis, window.output[axis] - 1, window.size[axis] - 1) + 1;
    options.padding.push_back(std::max<std::int64_t>(end - window.input[axis], 0));
    options.output_padding.push_back(std::max<std::int64_t>(window.input[axis] - end, 0));
  }
  return channels_last(
      op.activated(fields.activation, conv_transpose(x, weights, op.optional_input(3), options)));
}

Value transpose_conv_2d(Op op) {
  op.ignore({4});  // The type of a quantised bias.
  return convolve_transposed(op, {.strides = {2, 1}, .activation = 3, .dilations = {}},
                             {3, 0, 1, 2});
}

Value transpose_conv_3d(Op op) { return convolve_transposed(op, fields_3d(), {4, 3, 0, 1, 2}); }

Translator pool(Value (*function)(const Value&, const PoolOptions&)) {
  return single([function](Op op) {
    const Value x = channels_first(op.input(0));
    const WindowParameters window =
        padded(op, x.shape(), {numbers(op, {4, 3}), numbers(op, {2, 1}), {}, {}});
    return channels_last(
        op.activated(5, function(x, {window.size, window.stride, window.padding})));
  });
}

// The options say whether corners are aligned, and then whether pixels are cells.
Value resized(Op op, Resize options, int first_field, ResizeSampling cell_sampling) {
  const bool aligns_corners = op.flag(first_field);
  const bool has_cells = op.flag(first_field + 1);
  if (aligns_corners && has_cells) throw Unsupported("it has both aligned corners and half pixels");
  options.size = op.dims(1);
  require(options.size.rank() == 2, "the size is {}; expected a height and a width", options.size);
  options.sampling = has_cells ? cell_sampling : ResizeSampling::ASYMMETRIC;
  if (aligns_corners) options.sampling = ResizeSampling::ALIGN_CORNERS;
  options.rounding = aligns_corners ? NearestRounding::HALF_UP : NearestRounding::DOWN;
  return channels_last(resize(channels_first(op.input(0)), options));
}

Value resize_bilinear(Op op) { return resized(op, {}, 2, ResizeSampling::HALF_PIXEL); }

Value resize_nearest(Op op) {
  return resized(op, {.interpolation = Interpolation::NEAREST}, 0, ResizeSampling::CELL_CENTERS);
}

Value fully_connected(Op op) {
  op.ignore({3, 4});  // How a dynamic-range kernel rounds its input; the type of a quantised bias.
  op.choice(1, "weights format", 1);
  const Value& weights = op.input(1);
  require_rank(weights.info(), "the weights", 2, 2);
  const bool keeps_axes = op.flag(2);
  const Value x = keeps_axes ? op.input(0) : reshape(op.input(0), {-1, weights.shape()[1]});
  if (x.shape().rank() > 1) return op.activated(0, linear(x, weights, op.optional_input(2)));
  return reshape(op.activated(0, linear(reshape(x, {1, -1}), weights, op.optional_input(2))), {-1});
}

Value batch_matmul(Op op) {
  op.ignore({2});  // How a dynamic-range kernel rounds its input.
  const auto operand = [&](int index) {
    Dims order;
    for (int axis = 0; axis < op.input(index).shape().rank(); ++axis) order.push_back(axis);
    if (!op.flag(index) || order.rank() < 2) return op.input(index);
    std::swap(order[-1], order[-2]);
    return transpose(op.input(index), order);
  };
  // Plain sums are those of the codes, whatever their zero points.
  const bool sums_codes = op.output_type() == DataType::I32 && !is_float(op.input(0).info().type);
  return sums_codes ? matmul_integer(operand(0), operand(1)) : matmul(operand(0), operand(1));
}

Value response_norm(Op op) {
  const std::int64_t size = 2 * op.number(0) + 1;
  const float alpha = op.option<float>(2) * static_cast<float>(size);
  return channels_last(
      lrn(channels_first(op.input(0)), {size, alpha, op.option<float>(3), op.option<float>(1)}));
}

Value unit_vectors(Op op) {
  constexpr float kLeastNorm = 1e-6F;
  op.choice(0, "fused activation", 1);
  return l2_normalize(op.input(0), -1, kLeastNorm);
}

Value scaled_softmax(Op op) {
  const auto beta = op.option<float>(0);
  return softmax(beta == 1 ? op.input(0) : op.input(0) * beta);
}

}  // namespace

Translators network_translators() {
  return {
      {"AVERAGE_POOL_2D", pool(average_pool)},
      {"BATCH_MATMUL", single(batch_matmul, Takes::FACTORS)},
      {"CONV_2D", single(conv_2d)},
      {"CONV_3D", single([](Op op) { return convolve(op, fields_3d(), {4, 3, 0, 1, 2}); })},
      {"CONV_3D_TRANSPOSE", single(transpose_conv_3d).reading({0})},
      {"DEPTHWISE_CONV_2D", single(depthwise_conv_2d)},
      {"FULLY_CONNECTED", single(fully_connected)},
      {"L2_NORMALIZATION", single(unit_vectors)},
      {"L2_POOL_2D", pool(l2_pool)},
      {"LOCAL_RESPONSE_NORMALIZATION", single(response_norm)},
      {"LOG_SOFTMAX", single([](Op op) { return log_softmax(op.input(0)); })},
      {"MAX_POOL_2D", pool(max_pool)},
      {"RESIZE_BILINEAR", single(resize_bilinear).reading({1})},
      {"RESIZE_NEAREST_NEIGHBOR", single(resize_nearest, Takes::ELEMENTS).reading({1})},
      {"SOFTMAX", single(scaled_softmax)},
      {"TRANSPOSE_CONV", single(transpose_conv_2d).reading({0})},
  };
}

}  // namespace weft::tflite

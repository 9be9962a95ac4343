// Convolutions and matrix products, of floats and of 8-bit codes.
#include <algorithm>
#include <array>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/operators/quantized.hpp"
#include "graph/import/onnx/operators/windows.hpp"

namespace weft::onnx {
namespace {

Conv conv_options(Node& node, const Value& weights) {
  const WindowParameters window = window_of(node, filter_size(node, weights));
  return {window.stride, window.padding, window.dilation, node.integer("group", 1)};
}

Value float_conv(Node& node) {
  return conv(node.input(0), node.input(1), node.optional_input(2),
              conv_options(node, node.input(1)));
}

Value scaled(const Value& x, float factor) { return factor == 1 ? x : x * factor; }

Value gemm(Node& node) {
  require_rank(node.input(0).info(), "A", 2, 2);
  require_rank(node.input(1).info(), "B", 2, 2);
  node.ignore("broadcast");
  const Value a = node.flag("transA") ? transpose(node.input(0)) : node.input(0);
  const Value weights = node.flag("transB") ? node.input(1) : transpose(node.input(1));
  const float alpha = node.real("alpha", 1);
  const float beta = node.real("beta", 1);
  const Value c = node.optional_input(2);
  if (!c || beta == 0) return scaled(linear(a, weights), alpha);
  if (alpha == 1 && c.shape() == Shape{weights.shape()[0]})
    return linear(a, weights, scaled(c, beta));
  return scaled(linear(a, weights), alpha) + scaled(c, beta);
}

// As in NumPy, a vector is a row on the left and a column on the right, and loses that axis again.
Value with_vectors(const Value& a, const Value& b,
                   const std::function<Value(const Value&, const Value&)>& multiply) {
  const bool row = a.shape().rank() == 1;
  const bool column = b.shape().rank() == 1;
  Value product = multiply(row ? reshape(a, {1, -1}) : a, column ? reshape(b, {-1, 1}) : b);
  if (!row && !column) return product;
  const auto without_unit_axes = [row, column](const Values& in) -> Values {
    const Shape full = in[0].shape();
    Shape shape = full.slice(0, full.rank() - 2);
    if (!row) shape.push_back(full[-2]);
    if (!column) shape.push_back(full[-1]);
    return {reshape(in[0], shape)};
  };
  return add_layer({without_unit_axes}, {product}).front();
}

Value float_matmul(const Value& a, const Value& b) { return with_vectors(a, b, matmul); }

Value conv_sums(Node& node, const Value& weights, const ZeroPoints& zero_points) {
  const Conv options = conv_options(node, weights);
  const int rank = weights.shape().rank();
  return conv_integer(node.input(0), weights,
                      {ahead_of(rank - 2, zero_points.left), ahead_of(rank - 1, zero_points.right)},
                      options);
}

Value integer_conv(Node& node) {
  return conv_sums(node, node.input(1), {node.optional_input(2), node.optional_input(3)});
}

Value integer_matmul(Node& node) {
  return with_vectors(node.input(0), node.input(1), [&](const Value& a, const Value& b) {
    return matmul_integer(a, b, {ahead_of(1, node.optional_input(2)), node.optional_input(3)});
  });
}

// The QLinear products take two operands, each followed by its scale and its zero point, and then
// those of the result. If those are all constants, and only the weights have several, it is a float
// product between conversions, which plans make one integer step.
bool has_fixed_scales(const Node& node) {
  return std::ranges::all_of(std::array{1, 2, 4, 5, 6, 7}, [&](int index) {
    const Value& parameter = node.input(index);
    return parameter.constant() && parameter.shape().rank() <= 1 &&
           (index == 4 || index == 5 || parameter.info().count() == 1);
  });
}

// Otherwise, the integer sums meet one factor, and are rounded once.
Value requantized(const Value& sums, const Value& left_scale, const Value& right_scale,
                  const Value& scale, const Value& zero_point) {
  const auto real = [](const Value& x) { return cast(x, DataType::F32); };
  const Value factor = real(left_scale) * real(right_scale) / real(scale);
  return quantize(dequantize(sums, factor, cast(0, DataType::I32)), 1.0F, zero_point);
}

Value quantized_conv(Node& node) {
  if (has_fixed_scales(node)) {
    const Value weights = reals_at(node, 3, node.input(3).shape().rank() - 1);
    const Value bias = node.optional_input(8) ? bias_at(node, 8) : Value{};
    const Value y = conv(reals_at(node, 0), weights, bias, conv_options(node, weights));
    return codes_as_at(node, 6, y, node.input(7).info().type);
  }
  const Value products = conv_sums(node, node.input(3), {node.input(2), node.input(5)});
  const auto by_channel = [&](std::size_t input) {
    return ahead_of(products.shape().rank() - 2, node.input(input));
  };
  require(node.input(1).info().count() == 1, "x_scale is {}; expected one number",
          node.input(1).info());
  const Value sums = node.optional_input(8) ? products + by_channel(8) : products;
  return requantized(sums, by_channel(1), by_channel(4), by_channel(6), by_channel(7));
}

Value quantized_matmul(Node& node) {
  if (has_fixed_scales(node)) {
    const Value y = float_matmul(reals_at(node, 0), reals_at(node, 3));
    return codes_as_at(node, 6, y, node.input(7).info().type);
  }
  const auto by_row = [&](std::size_t input) { return ahead_of(1, node.input(input)); };
  return with_vectors(node.input(0), node.input(3), [&](const Value& a, const Value& b) {
    return requantized(matmul_integer(a, b, {by_row(2), node.input(5)}), by_row(1), node.input(4),
                       by_row(6), by_row(7));
  });
}

}  // namespace

Translators dense_translators() {
  return {
      {"Conv", convolution(single(float_conv))},
      {"ConvInteger", convolution(single(integer_conv))},
      {"Gemm", single(gemm)},
      {"MatMul", binary(float_matmul)},
      {"MatMulInteger", for_any_shapes(single(integer_matmul))},
      {"QLinearConv", convolution(single(quantized_conv))},
      {"QLinearMatMul", for_any_shapes(single(quantized_matmul))},
  };
}

}  // namespace weft::onnx

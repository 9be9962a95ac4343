#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/windows.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

Values translate_conv(Node& node) {
  const TensorInfo weights = node.input(1).info();
  require_rank(weights, "the weights", 3, 5);
  const Dims size = weights.shape.slice(2, weights.rank());
  const Dims declared = node.dims("kernel_shape");
  require(declared.empty() || declared == size, "kernel_shape is {}, but the weights have {}",
          declared, size);
  const WindowParameters window = window_of(node, size);
  return {conv(node.input(0), node.input(1), node.optional_input(2),
               {window.stride, window.padding, window.dilation, node.integer("group", 1)})};
}

Value scaled(const Value& x, float factor) { return factor == 1 ? x : x * factor; }

Values translate_gemm(Node& node) {
  require_rank(node.input(0).info(), "A", 2, 2);
  require_rank(node.input(1).info(), "B", 2, 2);
  node.ignore("broadcast");
  const Value a = node.flag("transA") ? transpose(node.input(0)) : node.input(0);
  const Value weights = node.flag("transB") ? node.input(1) : transpose(node.input(1));
  const float alpha = node.real("alpha", 1);
  const float beta = node.real("beta", 1);
  const Value c = node.optional_input(2);
  if (!c) return {scaled(linear(a, weights), alpha)};
  if (alpha == 1 && c.shape() == Shape{weights.shape()[0]})
    return {linear(a, weights, scaled(c, beta))};
  return {scaled(linear(a, weights), alpha) + scaled(c, beta)};
}

// As in NumPy, a vector is a row on the left and a column on the right, and loses that axis again.
Values translate_matmul(Node& node) {
  const Value& a = node.input(0);
  const Value& b = node.input(1);
  const bool row = a.shape().rank() == 1;
  const bool column = b.shape().rank() == 1;
  const Value product =
      matmul(row ? reshape(a, {1, a.shape()[0]}) : a, column ? reshape(b, {b.shape()[0], 1}) : b);
  if (!row && !column) return {product};
  const Shape full = product.shape();
  Shape shape = full.slice(0, full.rank() - 2);
  if (!row) shape.push_back(full[-2]);
  if (!column) shape.push_back(full[-1]);
  return {reshape(product, shape)};
}

}  // namespace

Translators dense_translators() {
  return {{"Conv", {translate_conv}}, {"Gemm", {translate_gemm}}, {"MatMul", {translate_matmul}}};
}

}  // namespace weft::onnx

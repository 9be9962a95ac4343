// The kernels take zero points that the weights carry. Any other leaves the sum by linearity:
// (a - z) b is a b less z b.
#include <algorithm>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/operators/quantized.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/message.hpp"
#include "compute/quantized/conversions.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

struct Product {
  std::shared_ptr<const INode> node;
  int filter_axis;  // Of the right operand.
  // The least shapes in which an operand gives the whole sums.
  Shape least_left;
  Shape least_right;
  bool offsets_are_a_bias;  // Whether the least left operand gives one sum for each filter.

  Value operator()(const Values& inputs) const { return add_node(node->clone(), inputs).front(); }
};

void check_operand(const Value& codes, const Value& zero_point) {
  require_type(codes.info(), "an operand of an integer product", {DataType::I8, DataType::U8});
  if (!zero_point) return;
  require_type(zero_point.info(), "a zero point", {codes.info().type});
  require(broadcast_shapes(zero_point.shape(), codes.shape()) == codes.shape(),
          "a zero point has shape {}; expected one that broadcasts to {}", zero_point.shape(),
          codes.shape());
}

// The weights carrying their zero points; empty unless both are constants that allow it.
Value carrying(const Value& weights, const Value& zero_point, int filter_axis) {
  if (weights.constant() == nullptr || zero_point.constant() == nullptr) return {};
  const auto operand = [](const Value& x) {
    return Operand(std::make_shared<const Constant>(*x.constant()));
  };
  const std::optional<Quantization> centres =
      fixed_quantization(std::vector{operand(weights), operand(1), operand(zero_point)});
  if (!centres || (centres->channels() > 1 && centres->axis() != filter_axis)) return {};
  Tensor labelled = *weights.constant();
  labelled.info.quantization = *centres;
  return labelled;
}

Value less_left(const Product& product, const Value& a, const Value& zero_point, const Value& b) {
  if (!zero_point) return product({a, b});
  if (zero_point.info().count() > 1) {
    return product({a, b}) - product({expand(zero_point, product.least_left), b});
  }
  // With constant weights, this product is one too.
  const Value totals = product({expand(cast(1, a.info().type), product.least_left), b});
  const Value offsets = totals * -cast(zero_point, DataType::I32);
  if (product.offsets_are_a_bias) return product({a, b, reshape(offsets, {totals.shape()[-1]})});
  return product({a, b}) + offsets;
}

// Inputs: the two operands, and their zero points.
Value centred_sums(const Product& product, Values in) {
  for (Value& x : in) {
    if (x) x = cast(x, x.info().type);  // Without any `Quantization`.
  }
  const auto with = [&](const Value& b) { return less_left(product, in[0], in[2], b); };
  if (!in[3]) return with(in[1]);
  if (const Value weights = carrying(in[1], in[3], product.filter_axis)) return with(weights);
  return with(in[1]) - with(expand(in[3], product.least_right));
}

Value add_product(const Layer& layer, const Value& a, const Value& b,
                  const ZeroPoints& zero_points) {
  check_operand(a, zero_points.left);
  check_operand(b, zero_points.right);
  return add_layer(layer, {a, b, zero_points.left, zero_points.right}).front();
}

template <class Op>
void check_shapes(const Op& op, const Values& in) {
  infer(op, std::vector<Operand>{TensorInfo(DataType::F32, in[0].shape()),
                                 TensorInfo(DataType::F32, in[1].shape())});
}

}  // namespace

Value conv_integer(const Value& x, const Value& weights, const ZeroPoints& zero_points,
                   const Conv& options) {
  require(is_empty(options.epilogue), "conv_integer: the options have an epilogue; expected none");
  const auto build = [options](const Values& in) -> Values {
    check_shapes(options, in);
    Shape image = in[0].shape();
    image[0] = 1;
    return {centred_sums({make_node(QuantizedConv{options}), 0, image, in[1].shape(), false}, in)};
  };
  return add_product({.build = build, .type = "conv_integer"}, x, weights, zero_points);
}

Value matmul_integer(const Value& a, const Value& b, const ZeroPoints& zero_points) {
  const auto build = [](const Values& in) -> Values {
    check_shapes(MatMul{}, in);
    const Shape right = in[1].shape();
    const std::int64_t depth = right[-2];
    return {centred_sums(
        {make_node(QuantizedMatMul{}), right.rank() - 1, {1, depth}, {depth, 1}, right.rank() == 2},
        in)};
  };
  // The depth is all that it needs, and constant weights fix that.
  const Value& left = zero_points.left;
  const Value& right = zero_points.right;
  const bool is_fixed =
      b.constant() && (!left || left.shape().empty()) && (!right || right.constant());
  return add_product({.build = build, .type = "matmul_integer", .reads_shapes = !is_fixed}, a, b,
                     zero_points);
}

}  // namespace weft

#include "graph/passes/integers/products.hpp"

#include <algorithm>
#include <cmath>

#include <weft/operators/matmul.hpp>
#include <weft/operators/reshape.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/quantized/codes.hpp"
#include "graph/passes/integers/shortcuts.hpp"

namespace weft::integers {
namespace {

struct Product {
  const NodeRecord* record;
  ValueId x;
  ValueId weights;
  std::int64_t depth;  // The terms of each sum.
  Shape channels;      // The result's channel axis, and a 1 for each axis after it.
};

std::optional<Product> as_product(Rewriter& rewriter, Sources& sources, const NodeRecord& record) {
  const auto* conv = descriptor_of<Conv>(*record.node);
  const auto* matmul = descriptor_of<MatMul>(*record.node);
  if (!(conv && is_empty(conv->epilogue)) && !(matmul && is_empty(matmul->epilogue))) return {};
  const MaybeId x = sources.codes_behind(record.inputs[0]);
  const MaybeId weights = x ? sources.codes_behind(record.inputs[1]) : std::nullopt;
  if (!weights) return {};

  const Shape result = rewriter.value(record.outputs[0]).shape;
  const Operand filters = rewriter.value(*weights);
  Shape channels = Dims::filled(conv ? result.rank() - 1 : 1, 1);
  channels[0] = result[conv ? 1 : -1];
  const auto scales = static_cast<std::int64_t>(filters.quantization.channels());
  if (scales > 1 && scales != channels[0]) return {};
  const std::int64_t depth =
      conv ? filters.shape.slice(1, filters.rank()).product() : rewriter.value(*x).shape[-1];
  return Product{&record, *x, *weights, depth, channels};
}

// How far a code can lie from the zero point.
double reach_of(const TensorInfo& codes, std::int64_t channel) {
  const double zero = zero_point_of(codes, channel) + (codes.type == DataType::I8 ? 128.0 : 0.0);
  return std::max(zero, 255 - zero);
}

// The bias as whole steps of a sum. Nothing if a sum could then overflow, or if the rounding is
// more than float32's own and also more than `slack`.
std::optional<Tensor> bias_steps(const Rewriter& rewriter, const Product& product,
                                 const std::vector<double>& bias, double slack) {
  const Operand x = rewriter.value(product.x);
  const Operand weights = rewriter.value(product.weights);
  std::vector<std::int32_t> steps(bias.size());
  for (std::int64_t channel = 0; channel < std::ssize(bias); ++channel) {
    const double step = static_cast<double>(scale_of(x, 0)) * scale_of(weights, channel);
    const double whole = std::nearbyint(bias[channel] / step);
    const double largest_sum = reach_of(x, 0) * reach_of(weights, channel) * product.depth;
    const double allowed = std::max(slack, std::abs(bias[channel]) * 0x1p-21);
    const bool fits = std::abs(whole) + largest_sum <= INT32_MAX && step <= kMostFactor;
    if (!fits || std::abs(whole * step - bias[channel]) > allowed) return {};
    steps[channel] = static_cast<std::int32_t>(whole);
  }
  return Tensor({std::ssize(steps)}, steps);
}

// `addends` are the bias: each has one number, or one for each channel.
MaybeId emit_product(Rewriter& rewriter, const Product& product, const Ids& addends,
                     const Codes& result) {
  std::vector<double> bias(product.channels[0]);
  for (const ValueId id : addends) {
    const SharedConstant addend = rewriter.value(id).constant;
    if (!addend) return {};
    const std::vector<double> reals =
        to_reals(codes_of(addend) ? *codes_of(addend) : addend->load());
    for (std::size_t i = 0; i < bias.size(); ++i) bias[i] += reals[i % reals.size()];
  }
  const double slack = result.quantization ? result.quantization.scale() / 4 : 0;
  const std::optional<Tensor> steps = bias_steps(rewriter, product, bias, slack);
  if (!steps) return {};

  Ids inputs{product.x, product.weights};
  if (!addends.empty()) inputs.push_back(rewriter.add_constant(*steps));
  const INode& node = *product.record->node;
  const auto* conv = descriptor_of<Conv>(node);
  return emit(rewriter, *product.record,
              conv ? make_node(QuantizedConv{*conv, {result}})
                   : make_node(QuantizedMatMul{descriptor_of<MatMul>(node)->transpose_b, {result}}),
              inputs);
}

Ids own_bias(const NodeRecord& product) {
  return {product.inputs.begin() + 2, product.inputs.end()};
}

bool is_per_channel(const TensorInfo& addend, const Shape& channels) {
  const int rank = addend.rank();
  return addend.count() == 1 || (addend.count() == channels[0] && rank >= channels.rank() &&
                                 addend.shape.slice(rank - channels.rank(), rank) == channels);
}

}  // namespace

MaybeId encode_product(Rewriter& rewriter, Sources& sources, const NodeRecord& record,
                       const Codes& result) {
  if (const std::optional<Product> product = as_product(rewriter, sources, record)) {
    return emit_product(rewriter, *product, own_bias(record), result);
  }
  const std::optional<Arithmetic> sum = as_arithmetic(record);
  if (!sum || sum->op != ElementOp::ADD) return {};
  const bool bias_first = rewriter.value(sum->x).constant != nullptr;
  const ValueId sums = bias_first ? sum->y : sum->x;
  const ValueId bias = bias_first ? sum->x : sum->y;
  const NodeRecord* before = rewriter.producer_of(sums);
  if (before == nullptr || !rewriter.has_one_reader(sums) ||
      rewriter.value(sums).shape != rewriter.value(record.outputs[0]).shape) {
    return {};
  }
  const std::optional<Product> product = as_product(rewriter, sources, *before);
  if (!product || !is_per_channel(rewriter.value(bias), product->channels)) return {};
  Ids addends = own_bias(*before);
  addends.push_back(bias);
  const MaybeId codes = emit_product(rewriter, *product, addends, result);
  if (codes) rewriter.take_in(*codes, record);
  return codes;
}

// A bias that is no whole number of steps is added afterwards.
MaybeId product_in_floats(Rewriter& rewriter, Sources& sources, const NodeRecord& record) {
  const std::optional<Product> product = as_product(rewriter, sources, record);
  if (!product) return {};
  const Ids bias = own_bias(record);
  const MaybeId whole = emit_product(rewriter, *product, bias, {DataType::F32});
  if (whole || bias.empty()) return whole;
  const MaybeId sums = emit_product(rewriter, *product, {}, {DataType::F32});
  const MaybeId column = emit(rewriter, record, make_node(Reshape{product->channels}), bias);
  if (!sums || !column) return {};
  return emit(rewriter, record, make_node(Elementwise::of(ElementOp::ADD)), {*sums, *column});
}

}  // namespace weft::integers

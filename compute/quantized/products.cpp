#include "compute/quantized/products.hpp"

#include "compute/dense/conv.hpp"
#include "compute/dense/epilogue.hpp"
#include "compute/dense/matmul.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// The two factors as floats, whose shape rule is the same.
std::vector<Operand> as_floats(const Requantization& epilogue, Operands inputs) {
  const std::size_t least = epilogue.residual ? 3 : 2;
  require_input_count(inputs, least, least + 1);
  return {TensorInfo(DataType::F32, inputs[0].shape), TensorInfo(DataType::F32, inputs[1].shape)};
}

struct ChannelAxes {
  int weights;
  int output;
};

TensorInfo checked_output(const Requantization& epilogue, Operands inputs, const Shape& shape,
                          ChannelAxes axes) {
  require_codes(inputs[0], "the input");
  require_codes(inputs[1], "the weights", axes.weights);
  if (has_bias(epilogue, inputs.size())) {
    require_type(inputs[2], "the bias", {DataType::I32});
    require_shape(inputs[2], "the bias", {shape[axes.output]});
  }
  const Codes& result = epilogue.result;
  if (result.type == DataType::I32 || result.type == DataType::F32) {
    require(!result.quantization && result.low == INT32_MIN && result.high == INT32_MAX &&
                !epilogue.residual && !epilogue.activation,
            "the result is {}, so it can have no scale, bounds, residual or table", result.type);
    return {result.type, shape};
  }
  TensorInfo output = output_of(result, shape);
  if (epilogue.residual) {
    require_codes(inputs.back(), "the residual");
    require_shape(inputs.back(), "the residual", shape);
    output = output_of(*epilogue.residual, shape);
  }
  return epilogue.activation ? output_of(*epilogue.activation, shape) : output;
}

// The same codes with scales of 1, so that their reals are the codes less the zero points.
TensorView centred(TensorView view) {
  const Quantization& codes = view.info.quantization;
  if (!codes) return view;
  std::vector<std::int32_t> zero_points(codes.channels());
  for (std::size_t i = 0; i < zero_points.size(); ++i) zero_points[i] = codes.zero_point(i);
  view.info.quantization = {std::vector(zero_points.size(), 1.0F), zero_points, codes.axis()};
  return view;
}

// `sums` are row-major, and exact.
void requantize(const Requantization& epilogue, Views inputs, std::span<const double> sums,
                const TensorView& output, int channel_axis) {
  auto next = sums.begin();
  for_each_index(output.info.shape, [&](const Dims& index) {
    const std::int64_t channel = index[channel_axis];
    const std::int64_t bias = has_bias(epilogue, inputs.size()) ? code_at(inputs[2], {channel}) : 0;
    const auto sum = static_cast<std::int32_t>(static_cast<std::int64_t>(*next++) + bias);
    const float steps =
        static_cast<float>(sum) * sum_factor(epilogue, inputs[0].info, inputs[1].info, channel);
    std::byte* const place = address_of(output, index);
    if (output.info.type == DataType::I32) return store_number(place, DataType::I32, sum);
    if (output.info.type == DataType::F32) return store_number(place, DataType::F32, steps);

    std::int32_t code = Rounding(epilogue.result)(steps);
    if (epilogue.residual) {
      code = residual_formula(epilogue, inputs.back().info)(code, code_at(inputs.back(), index));
    }
    const auto byte = static_cast<std::uint8_t>(code);
    *place = std::byte{epilogue.activation ? epilogue.activation->table[byte] : byte};
  });
}

}  // namespace

float sum_factor(const Requantization& epilogue, const TensorInfo& x, const TensorInfo& weights,
                 std::int64_t channel) {
  return factor_of(x.quantization.scale(), scale_of(weights, channel),
                   epilogue.result.quantization.scale());
}

CodeFormula residual_formula(const Requantization& epilogue, const TensorInfo& residual) {
  return {
      {ElementOp::ADD, *epilogue.residual}, epilogue.result.quantization, residual.quantization};
}

double QuantizedConv::operations(const Signature& signature) const {
  return conv.operations(signature);
}

template <>
Description describe(const QuantizedConv& product) {
  return describe(product.conv);
}

template <>
std::vector<TensorInfo> infer(const QuantizedConv& product, Operands inputs) {
  require(is_empty(product.conv.epilogue), "the convolution has a float epilogue; expected none");
  const Shape shape = infer(product.conv, as_floats(product.epilogue, inputs)).front().shape;
  return {checked_output(product.epilogue, inputs, shape, {.weights = 0, .output = 1})};
}

template <>
void reference(const QuantizedConv& product, Views inputs, Views outputs) {
  requantize(product.epilogue, inputs,
             conv_sums(product.conv, centred(inputs[0]), centred(inputs[1])), outputs[0], 1);
}

double QuantizedMatMul::operations(const Signature& signature) const {
  return MatMul{}.operations(signature);
}

template <>
Description describe(const QuantizedMatMul& product) {
  return describe(MatMul{product.transpose_b});
}

template <>
std::vector<TensorInfo> infer(const QuantizedMatMul& product, Operands inputs) {
  const Shape shape =
      infer(MatMul{product.transpose_b}, as_floats(product.epilogue, inputs)).front().shape;
  const int columns = inputs[1].rank() - (product.transpose_b ? 2 : 1);
  return {checked_output(product.epilogue, inputs, shape, {.weights = columns, .output = -1})};
}

template <>
void reference(const QuantizedMatMul& product, Views inputs, Views outputs) {
  const std::vector<double> sums = matmul_sums({product.transpose_b}, centred(inputs[0]),
                                               centred(inputs[1]), outputs[0].info.shape);
  requantize(product.epilogue, inputs, sums, outputs[0], -1);
}

}  // namespace weft

// The quantised operators of ONNX Runtime's domain. Each is a float one between conversions.
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/operators/quantized.hpp"

namespace weft::onnx {
namespace {

// The float operator `type` over other inputs, with the node's attributes.
Value as_standard(Node& node, const char* type, Values inputs) {
  const Values own = node.exchange_inputs(std::move(inputs));
  const Value result = translators().at(type).translate(node).front();
  node.exchange_inputs(own);
  return result;
}

// Operands from input `first` on, and then the result's scale and zero point.
Translator between_conversions(const char* type, std::size_t operands, std::size_t first = 0) {
  return {[=](Node& node) -> Values {
    Values inputs;
    for (std::size_t i = 0; i < first; ++i) inputs.push_back(node.input(i));
    for (std::size_t i = 0; i < operands; ++i) inputs.push_back(reals_at(node, first + 3 * i));
    const Value result = as_standard(node, type, inputs);
    return {codes_as_at(node, first + 3 * operands, result, node.input(first).info().type)};
  }};
}

Translator pool(const char* type) {
  return {[=](Node& node) -> Values {
    const Value x = reals_at(node, 0);
    const int rank = x.shape().rank();
    const bool channels_last = node.flag("channels_last");
    const auto with_axis_moved = [&](const Value& image, int from, int to) {
      Dims order;
      for (int axis = 0, next = 0; axis < rank; ++axis) {
        if (next == from) ++next;
        order.push_back(axis == to ? from : next++);
      }
      return channels_last ? transpose(image, order) : image;
    };
    const Value y = as_standard(node, type, {with_axis_moved(x, rank - 1, 1)});
    return {codes_as_at(node, 3, with_axis_moved(y, 1, rank - 1), node.input(0).info().type)};
  }};
}

// The result's scale and zero point come first.
Value join(Node& node) {
  Values parts;
  for (std::size_t i = 2; i < node.inputs().size(); i += 3) parts.push_back(reals_at(node, i));
  return codes_as_at(node, 0, as_standard(node, "Concat", parts), node.input(2).info().type);
}

Values softmax_of_codes(Node& node) {
  constexpr std::int64_t kOneAxisSince = 13;
  const std::int64_t opset = node.integer("opset", node.opset());
  require((opset < kOneAxisSince) == (node.opset() < kOneAxisSince),
          "opset is {}; expected one with the Softmax of the model's, {}", opset, node.opset());
  return between_conversions("Softmax", 1).translate(node);
}

// The bias is in steps of the scaled product. Without a scale, the result is floats.
Value gemm_of_codes(Node& node) {
  Values inputs{reals_at(node, 0), reals_at(node, 3, node.flag("transB") ? 1 : 0)};
  if (node.optional_input(6)) inputs.push_back(bias_at(node, 6, node.real("alpha", 1)));
  const Value y = as_standard(node, "Gemm", inputs);
  return node.optional_input(7) ? codes_as_at(node, 7, y, node.input(0).info().type) : y;
}

Translator same_as(const char* type) {
  return {[=](Node& node) { return translators().at(type).translate(node); }};
}

}  // namespace

Translators contributed_translators() {
  return {
      {"com.microsoft.DequantizeLinear", same_as("DequantizeLinear")},
      {"com.microsoft.QGemm", single(gemm_of_codes)},
      {"com.microsoft.QLinearAdd", between_conversions("Add", 2)},
      {"com.microsoft.QLinearAveragePool", pool("AveragePool")},
      {"com.microsoft.QLinearConcat", single(join)},
      {"com.microsoft.QLinearGlobalAveragePool", pool("GlobalAveragePool")},
      {"com.microsoft.QLinearLeakyRelu", between_conversions("LeakyRelu", 1)},
      {"com.microsoft.QLinearMul", between_conversions("Mul", 2)},
      {"com.microsoft.QLinearSigmoid", between_conversions("Sigmoid", 1)},
      {"com.microsoft.QLinearSoftmax", {softmax_of_codes}},
      {"com.microsoft.QLinearWhere", between_conversions("Where", 2, 1)},
      {"com.microsoft.QuantizeLinear", same_as("QuantizeLinear")},
  };
}

}  // namespace weft::onnx

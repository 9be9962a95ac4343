#include <weft/nodes/elementwise.hpp>

#include "compute/message.hpp"
#include "graph/import/onnx/operators/functions.hpp"

namespace weft::onnx {
namespace {

Value rectify(const Value& x) { return is_float(x.info().type) ? relu(x) : maximum(x, 0); }
Value mish(const Value& x) { return x * tanh(softplus(x)); }
Value softsign(const Value& x) { return x / (abs(x) + 1); }

Value leaky(Node& node) { return leaky_relu(node.input(0), node.real("alpha", 0.01F)); }
Value exponential(Node& node) { return elu(node.input(0), node.real("alpha", 1)); }

Value celu(Node& node) {
  const float alpha = node.real("alpha", 1);
  require(alpha > 0, "alpha is {}; expected a positive number", alpha);
  return elu(node.input(0) / alpha) * alpha;
}

Value selu(Node& node) {
  return elu(node.input(0), node.real("alpha", 1.67326319F)) * node.real("gamma", 1.05070102F);
}

Value swish(Node& node) {
  const float alpha = node.real("alpha", 1);
  const Value& x = node.input(0);
  return alpha == 1 ? silu(x) : x * sigmoid(x * alpha);
}

Value ramp(Node& node) {
  return hard_sigmoid(node.input(0), node.real("alpha", 0.2F), node.real("beta", 0.5F));
}

Value thresholded(Node& node) {
  const Value& x = node.input(0);
  return where(greater(x, node.real("alpha", 1)), x, 0);
}

// (1 + tanh u) / 2 is sigmoid 2u, which keeps the digits of the negative tail.
Value gaussian(Node& node) {
  const Value& x = node.input(0);
  if (node.choice("approximate", {"none", "tanh"}) == 0) return gelu(x);
  constexpr float kLinear = 1.59576912F;  // 2 sqrt(2 / pi)
  return x * sigmoid(x * (x * x * (kLinear * 0.044715F) + kLinear));
}

Value parametric_relu(Node& node) {
  require(node.opset() >= 7 || node.input(1).info().count() == 1,
          "before opset 7 it is not defined along which axis several slopes lie");
  return prelu(node.input(0), node.input(1));
}

}  // namespace

Translators activation_translators() {
  return {
      {"Celu", single(celu)},
      {"Elu", single(exponential)},
      {"Gelu", single(gaussian)},
      {"HardSigmoid", single(ramp)},
      {"HardSwish", unary(hard_swish)},
      {"LeakyRelu", single(leaky)},
      {"Mish", unary(mish)},
      {"PRelu", single(parametric_relu)},
      {"Relu", unary(rectify)},
      {"Selu", single(selu)},
      {"Sigmoid", unary(sigmoid)},
      {"Softplus", unary(softplus)},
      {"Softsign", unary(softsign)},
      {"Swish", single(swish)},
      {"Tanh", unary(tanh)},
      {"ThresholdedRelu", single(thresholded)},
  };
}

}  // namespace weft::onnx

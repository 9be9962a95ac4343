#include <weft/nodes/elementwise.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Elementwise);

namespace {

using enum ElementOp;

Value unary(ElementOp op, const Value& x, float alpha = 0, float beta = 0) {
  return elementwise(Elementwise::of(op, alpha, beta), {x});
}

const float* plain_float(const Value& value) {
  const Tensor* tensor = value.constant();
  if (tensor == nullptr || tensor->info.rank() > 0 || tensor->info.type != DataType::F32) {
    return nullptr;
  }
  return static_cast<const float*>(tensor->data);
}

// A plain float becomes a step of the chain, so it suits any type and fuses into an epilogue.
Value binary(ElementOp op, const Value& x, const Value& y) {
  if (const float* number = plain_float(y)) {
    return elementwise({1, {{.op = CONSTANT, .alpha = *number}, {op, 0, 1}}}, {x});
  }
  if (const float* number = plain_float(x)) {
    return elementwise({1, {{.op = CONSTANT, .alpha = *number}, {op, 1, 0}}}, {y});
  }
  return elementwise(Elementwise::of(op), {x, y});
}

}  // namespace

Value elementwise(const Elementwise& chain, const std::vector<Value>& inputs) {
  return add_operator(chain, inputs);
}

Value relu(const Value& x) { return unary(RELU, x); }
Value clamp(const Value& x, float low, float high) { return unary(CLAMP, x, low, high); }
Value leaky_relu(const Value& x, float slope) { return unary(LEAKY_RELU, x, slope); }
Value prelu(const Value& x, const Value& slope) { return binary(PRELU, x, slope); }
Value elu(const Value& x, float alpha) { return unary(ELU, x, alpha); }
Value sigmoid(const Value& x) { return unary(SIGMOID, x); }
Value tanh(const Value& x) { return unary(TANH, x); }
Value silu(const Value& x) { return unary(SILU, x); }
Value gelu(const Value& x) { return unary(GELU, x); }
Value hard_sigmoid(const Value& x, float slope, float offset) {
  return unary(HARD_SIGMOID, x, slope, offset);
}
Value hard_swish(const Value& x) { return unary(HARD_SWISH, x); }
Value softplus(const Value& x) { return unary(SOFTPLUS, x); }
Value abs(const Value& x) { return unary(ABS, x); }
Value sqrt(const Value& x) { return unary(SQRT, x); }
Value exp(const Value& x) { return unary(EXP, x); }
Value log(const Value& x) { return unary(LOG, x); }
Value erf(const Value& x) { return unary(ERF, x); }
Value minimum(const Value& x, const Value& y) { return binary(MINIMUM, x, y); }
Value maximum(const Value& x, const Value& y) { return binary(MAXIMUM, x, y); }
Value operator-(const Value& x) { return unary(NEG, x); }
Value operator+(const Value& x, const Value& y) { return binary(ADD, x, y); }
Value operator-(const Value& x, const Value& y) { return binary(SUB, x, y); }
Value operator*(const Value& x, const Value& y) { return binary(MUL, x, y); }
Value operator/(const Value& x, const Value& y) { return binary(DIV, x, y); }

}  // namespace weft

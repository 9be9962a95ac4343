#include <weft/nodes/elementwise.hpp>

#include "compute/elementwise/typed.hpp"
#include "compute/message.hpp"
#include "graph/nodes/operands.hpp"
#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Elementwise);

namespace {

using enum ElementOp;

Value unary(ElementOp op, const Value& x, float alpha = 0, float beta = 0) {
  return elementwise(Elementwise::of(op, alpha, beta), {x});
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

bool holds_floats(const Value& x) { return is_float(x.info().type); }

Value arithmetic(ElementOp on_floats, TypedOp on_integers, const Value& x, const Value& y) {
  if (holds_floats(x) && holds_floats(y)) return binary(on_floats, x, y);
  return typed_binary(on_integers, x, y);
}

}  // namespace

Value elementwise(const Elementwise& chain, const std::vector<Value>& inputs) {
  return add_operator(chain, inputs);
}

Value relu(const Value& x) { return unary(RELU, x); }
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
Value sqrt(const Value& x) { return unary(SQRT, x); }
Value exp(const Value& x) { return unary(EXP, x); }
Value log(const Value& x) { return unary(LOG, x); }
Value erf(const Value& x) { return unary(ERF, x); }
Value floor(const Value& x) { return unary(FLOOR, x); }
Value ceil(const Value& x) { return unary(CEIL, x); }
Value round(const Value& x) { return unary(ROUND, x); }
Value sin(const Value& x) { return unary(SIN, x); }
Value cos(const Value& x) { return unary(COS, x); }
Value tan(const Value& x) { return unary(TAN, x); }
Value asin(const Value& x) { return unary(ASIN, x); }
Value acos(const Value& x) { return unary(ACOS, x); }
Value atan(const Value& x) { return unary(ATAN, x); }
Value sinh(const Value& x) { return unary(SINH, x); }
Value cosh(const Value& x) { return unary(COSH, x); }
Value asinh(const Value& x) { return unary(ASINH, x); }
Value acosh(const Value& x) { return unary(ACOSH, x); }
Value atanh(const Value& x) { return unary(ATANH, x); }
Value sign(const Value& x) { return holds_floats(x) ? unary(SIGN, x) : clamp(x, -1, 1); }
Value fmod(const Value& x, const Value& y) { return arithmetic(FMOD, TypedOp::FMOD, x, y); }
Value minimum(const Value& x, const Value& y) {
  return arithmetic(MINIMUM, TypedOp::MINIMUM, x, y);
}
Value maximum(const Value& x, const Value& y) {
  return arithmetic(MAXIMUM, TypedOp::MAXIMUM, x, y);
}
Value operator-(const Value& x) { return holds_floats(x) ? unary(NEG, x) : 0 - x; }
Value operator+(const Value& x, const Value& y) { return arithmetic(ADD, TypedOp::ADD, x, y); }
Value operator-(const Value& x, const Value& y) { return arithmetic(SUB, TypedOp::SUB, x, y); }
Value operator*(const Value& x, const Value& y) { return arithmetic(MUL, TypedOp::MUL, x, y); }
Value operator/(const Value& x, const Value& y) { return arithmetic(DIV, TypedOp::DIV, x, y); }

Value abs(const Value& x) {
  if (holds_floats(x)) return unary(ABS, x);
  return maximum(x, is_signed_integer(x.info().type) ? -x : x);
}

// Squares and cubes are common in normalisations and activations, and far cheaper as products.
Value pow(const Value& x, const Value& y) {
  const float* exponent = holds_floats(x) ? plain_float(y) : nullptr;
  if (exponent != nullptr && *exponent == 2) return x * x;
  if (exponent != nullptr && *exponent == 3) return elementwise({1, {{MUL}, {MUL, 1}}}, {x});
  return arithmetic(POW, TypedOp::POW, x, y);
}

Value clamp(const Value& x, float low, float high) {
  if (holds_floats(x)) return unary(CLAMP, x, low, high);
  require(low <= high, "clamp: the bounds are {} and {}; expected the lower one first", low, high);
  return clamp(x, cast(low, x.info().type), cast(high, x.info().type));
}

Value clamp(const Value& x, const Value& low, const Value& high) {
  const Value raised = low ? maximum(x, low) : x;
  return high ? minimum(raised, high) : raised;
}

}  // namespace weft

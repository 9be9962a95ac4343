// Element-wise operators.
#include <algorithm>
#include <cmath>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "compute/message.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;
using X = const Value&;

Translator unary(Value (*function)(X)) {
  return single([function](Op op) { return function(op.input(0)); });
}

Translator binary(Value (*function)(X, X)) {
  return single([function](Op op) { return function(op.input(0), op.input(1)); });
}

Translator activated_binary(Value (*function)(X, X)) {
  return single([function](Op op) {
    op.ignore({1});  // Whether a 16-bit kernel may count on scales that are powers of two.
    return op.activated(0, function(op.input(0), op.input(1)));
  });
}

Value not_equal(X x, X y) { return logical_not(equal(x, y)); }

// The remainder with the sign of y.
Value floor_mod(X x, X y) {
  if (!is_float(x.info().type)) return mod(x, y);
  const Value remainder = fmod(x, y);
  return where(less(sign(remainder) * y, 0), remainder + y, remainder);
}

Value floor_divide(X x, X y) {
  if (is_float(x.info().type)) return floor(x / y);
  return x / y - cast(not_equal(mod(x, y), fmod(x, y)), x.info().type);
}

Value add_all(Op op) {
  Value sum = op.input(0);
  for (std::size_t i = 1; i < op.inputs.size(); ++i) sum = sum + op.input(i);
  return sum;
}

Value gaussian_error_unit(Op op) {
  const Value& x = op.input(0);
  if (!op.flag(0)) return gelu(x);
  return 0.5F * x * (1.0F + tanh(0.7978845608F * (x + 0.044715F * x * x * x)));
}

// A choice between single elements has the shape that the file declares, whatever their ranks.
Value choose(Op op, X condition) {
  const Value y = where(condition, op.input(1), op.input(2));
  const TensorInfo& declared = op.declared_outputs.front().info;
  return y.info().count() == 1 && declared.count() == 1 ? reshape(y, declared.shape) : y;
}

// In the first form of SELECT, a vector of conditions chooses along the first axis.
Value select_rows(Op op) {
  Shape shape = op.input(0).shape();
  if (shape.rank() != 1) return choose(op, op.input(0));
  while (shape.rank() < op.input(1).shape().rank()) shape.push_back(1);
  return choose(op, reshape(op.input(0), shape));
}

Value convert(Op op) {
  op.ignore({0, 1});  // The types, which the tensors have too.
  return cast(op.input(0), op.output_type());
}

// Rounds to a grid that is shifted to hold zero.
Value fake_quantize(Op op) {
  const auto least = op.option<float>(0);
  const auto most = op.option<float>(1);
  const std::int64_t bits = op.number(2);
  require(least < most && bits >= 2 && bits <= 16,
          "it has {} bits from {} to {}; expected 2 to 16 over a range", bits, least, most);
  const auto steps = static_cast<float>((1 << bits) - 1);
  const float scale = (most - least) / steps;
  const float zero = std::round(std::clamp(-least / scale, 0.0F, steps));
  const float low = -zero * scale;
  const Value x = clamp(op.input(0), low, (steps - zero) * scale);
  return floor((x - low) * (1 / scale) + 0.5F) * scale + low;
}

}  // namespace

Translators arithmetic_translators() {
  return {
      {"ABS", unary(abs)},
      {"ADD", activated_binary(operator+)},
      {"ADD_N", single(add_all)},
      {"BITWISE_XOR", binary(bitwise_xor)},
      {"CAST", single(convert, Takes::CODES)},
      {"CEIL", unary(ceil)},
      {"COS", unary(cos)},
      {"DEQUANTIZE", unary([](X x) { return cast(x, DataType::F32); })},
      {"DIV", activated_binary(operator/)},
      {"ELU", unary([](X x) { return elu(x); })},
      {"EQUAL", binary(equal)},
      {"EXP", unary(exp)},
      {"FAKE_QUANT", single(fake_quantize)},
      {"FLOOR", unary(floor)},
      {"FLOOR_DIV", binary(floor_divide)},
      {"FLOOR_MOD", binary(floor_mod)},
      {"GELU", single(gaussian_error_unit)},
      {"GREATER", binary(greater)},
      {"GREATER_EQUAL", binary(greater_equal)},
      {"HARD_SWISH", unary(hard_swish)},
      {"LEAKY_RELU", single([](Op op) { return leaky_relu(op.input(0), op.option<float>(0)); })},
      {"LESS", binary(less)},
      {"LESS_EQUAL", binary(less_equal)},
      {"LOG", unary(log)},
      {"LOGICAL_AND", binary(logical_and)},
      {"LOGICAL_NOT", unary(logical_not)},
      {"LOGICAL_OR", binary(logical_or)},
      {"LOGISTIC", unary(sigmoid)},
      {"MAXIMUM", binary(maximum)},
      {"MINIMUM", binary(minimum)},
      {"MUL", activated_binary(operator*)},
      {"NEG", unary(operator-)},
      {"NOT_EQUAL", binary(not_equal)},
      {"POW", binary(pow)},
      {"PRELU", binary(prelu)},
      {"QUANTIZE", unary([](X x) { return cast(x, DataType::F32); })},
      {"RELU", unary(relu)},
      {"RELU6", unary([](X x) { return clamp(x, 0, 6); })},
      {"RELU_0_TO_1", unary([](X x) { return clamp(x, 0, 1); })},
      {"RELU_N1_TO_1", unary([](X x) { return clamp(x, -1, 1); })},
      {"RIGHT_SHIFT", binary(shift_right)},
      {"ROUND", unary(round)},
      {"RSQRT", unary([](X x) { return 1.0F / sqrt(x); })},
      {"SELECT", single(select_rows)},
      {"SELECT_V2", single([](Op op) { return choose(op, op.input(0)); })},
      {"SIGN", unary(sign)},
      {"SIN", unary(sin)},
      {"SQRT", unary(sqrt)},
      {"SQUARE", unary([](X x) { return x * x; })},
      {"SQUARED_DIFFERENCE", binary([](X x, X y) {
         const Value difference = x - y;
         return difference * difference;
       })},
      {"SUB", activated_binary(operator-)},
      {"TANH", unary(tanh)},
  };
}

}  // namespace weft::tflite

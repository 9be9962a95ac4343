// Element-wise operators and reductions.
#include <algorithm>
#include <cmath>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/shape_rules.hpp"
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

using Reducer = Value (*)(X, const Dims&, const ReduceOptions&);

// No axes means no reduction, and an axis may be listed twice.
Value reduce_listed(Op op, Reducer reduce, X x, const Quantization& codes = {}) {
  const bool keep_dims = op.flag(0);
  Dims axes;
  for (const std::int64_t listed : op.integers(1)) {
    const int axis = resolve_axis(listed, x.shape().rank());
    if (std::ranges::count(axes, axis) == 0) axes.push_back(axis);
  }
  return axes.empty() ? x : reduce(x, axes, {keep_dims, codes});
}

Translator reduction(Reducer reduce) {
  return single([reduce](Op op) { return reduce_listed(op, reduce, op.input(0)); }).reading({1});
}

// Sums of 8-bit codes are exact, which matters where the result's steps are tiny.
Translator summation(Reducer reduce) {
  const auto translate = [reduce](Op op) {
    const TensorInfo x = op.input(0).info();
    const TensorInfo& y = op.declared_outputs.front().info;
    if (!x.quantization) return reduce_listed(op, reduce, op.input(0));
    if (size_of(x.type) > 1 || x.type != y.type || op.integers(1).empty()) {
      return reduce_listed(op, reduce, dequantize(op.input(0)));
    }
    return reduce_listed(op, reduce, op.input(0), y.quantization);
  };
  return single(translate, Takes::CODES).reading({1});
}

Translator logical_reduction(Reducer reduce) {
  const auto translate = [reduce](Op op) {
    return cast(reduce_listed(op, reduce, cast(op.input(0), DataType::U8)), DataType::BOOL);
  };
  return single(translate).reading({1});
}

Translator index_of(Value (*find)(X, const Dims&, const IndexOptions&)) {
  const auto translate = [find](Op op) {
    op.ignore({0});  // The output's type.
    const Value& x = op.input(0);
    return find(x.info().type == DataType::BOOL ? cast(x, DataType::U8) : x, {op.integer(1)},
                {.index_type = op.output_type()});
  };
  return single(translate).reading({1});
}

}  // namespace

Translators arithmetic_translators() {
  return {
      {"ABS", unary(abs)},
      {"ADD", activated_binary(operator+)},
      {"ADD_N", single(add_all)},
      {"ARG_MAX", index_of(argmax)},
      {"ARG_MIN", index_of(argmin)},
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
      {"MEAN", summation(reduce_mean)},
      {"MINIMUM", binary(minimum)},
      {"MUL", activated_binary(operator*)},
      {"NEG", unary(operator-)},
      {"NOT_EQUAL", binary(not_equal)},
      {"POW", binary(pow)},
      {"PRELU", binary(prelu)},
      {"QUANTIZE", unary([](X x) { return cast(x, DataType::F32); })},
      {"REDUCE_ALL", logical_reduction(reduce_min)},
      {"REDUCE_ANY", logical_reduction(reduce_max)},
      {"REDUCE_MAX", reduction(reduce_max)},
      {"REDUCE_MIN", reduction(reduce_min)},
      {"REDUCE_PROD", reduction(reduce_product)},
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
      {"SUM", summation(reduce_sum)},
      {"TANH", unary(tanh)},
  };
}

}  // namespace weft::tflite

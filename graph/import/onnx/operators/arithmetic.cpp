#include <cmath>

#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/operators/functions.hpp"

namespace weft::onnx {
namespace {

Value folded(BinaryFunction function, Node& node) {
  Value result = node.input(0);
  for (std::size_t i = 1; i < node.inputs().size(); ++i) result = function(result, node.input(i));
  return result;
}

Value sum(Node& node) { return folded(operator+, node); }
Value smallest(Node& node) { return folded(minimum, node); }
Value largest(Node& node) { return folded(maximum, node); }
Value mean(Node& node) { return sum(node) / static_cast<float>(node.inputs().size()); }

Value reciprocal(const Value& x) { return 1 / x; }

// The exponent may have another type than the base, whose type the result has.
Value power(const Value& x, const Value& y) {
  const DataType type = x.info().type;
  const bool is_number = y.constant() != nullptr && y.shape().empty();
  if (is_float(type)) {
    const DataType wide = type == DataType::F64 ? type : DataType::F32;
    if (y.info().type == type || is_number) return pow(x, cast(y, is_number ? wide : type));
    return cast(pow(cast(x, wide), cast(y, wide)), type);
  }
  Value exact = pow(x, cast(y, type));
  if (!is_float(y.info().type)) return exact;
  return where(equal(floor(y), y), exact, cast(pow(cast(x, y.info().type), y), type));
}

Value remainder(Node& node) {
  return (node.flag("fmod") ? BinaryFunction{fmod} : mod)(node.input(0), node.input(1));
}

// The bound as a float, if it is known and that loses nothing.
std::optional<float> known_bound(const Value& bound, float otherwise) {
  if (!bound) return otherwise;
  if (bound.constant() == nullptr || bound.info().count() != 1) return std::nullopt;
  if (!is_float(bound.info().type) || bound.info().type == DataType::F64) return std::nullopt;
  return static_cast<float>(to_reals(*bound.constant()).front());
}

// Known bounds make one step, which a convolution can apply to its results.
Value clip(Node& node) {
  const auto bound = [&](const std::string& attribute, std::size_t index) {
    const std::optional<float> number = node.attribute<float>(attribute);
    return number ? Value(*number) : node.optional_input(index);
  };
  const Value low = bound("min", 1);
  const Value high = bound("max", 2);
  const std::optional<float> least = known_bound(low, -INFINITY);
  const std::optional<float> most = known_bound(high, INFINITY);
  if (least && most && *least <= *most) return clamp(node.input(0), *least, *most);
  return clamp(node.input(0), low, high);
}

}  // namespace

Translators arithmetic_translators() {
  return {
      {"Abs", unary(abs)},
      {"Acos", unary(acos)},
      {"Acosh", unary(acosh)},
      {"Add", binary(operator+)},
      {"Asin", unary(asin)},
      {"Asinh", unary(asinh)},
      {"Atan", unary(atan)},
      {"Atanh", unary(atanh)},
      {"Ceil", unary(ceil)},
      {"Clip", single(clip)},
      {"Cos", unary(cos)},
      {"Cosh", unary(cosh)},
      {"Div", binary(operator/)},
      {"Erf", unary(erf)},
      {"Exp", unary(exp)},
      {"Floor", unary(floor)},
      {"Log", unary(log)},
      {"Max", single(largest)},
      {"Mean", single(mean)},
      {"Min", single(smallest)},
      {"Mod", single(remainder)},
      {"Mul", binary(operator*)},
      {"Neg", unary(operator-)},
      {"Pow", binary(power)},
      {"Reciprocal", unary(reciprocal)},
      {"Round", unary(round)},
      {"Sign", unary(sign)},
      {"Sin", unary(sin)},
      {"Sinh", unary(sinh)},
      {"Sqrt", unary(sqrt)},
      {"Sub", binary(operator-)},
      {"Sum", single(sum)},
      {"Tan", unary(tan)},
  };
}

}  // namespace weft::onnx

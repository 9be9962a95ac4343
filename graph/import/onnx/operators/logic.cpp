#include <cmath>

#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/operators/functions.hpp"

namespace weft::onnx {
namespace {

Value choose(Node& node) { return where(node.input(0), node.input(1), node.input(2)); }

Value shift(Node& node) {
  node.required<std::string>("direction");
  const bool left = node.choice("direction", {"LEFT", "RIGHT"}) == 0;
  return (left ? shift_left : shift_right)(node.input(0), node.input(1));
}

Value is_nan(const Value& x) { return logical_not(equal(x, x)); }

// Nothing equals NaN.
Value is_infinite(Node& node) {
  const Value& x = node.input(0);
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  if (negative && positive) return logical_or(equal(x, INFINITY), equal(x, -INFINITY));
  return equal(x, positive ? INFINITY : negative ? -INFINITY : NAN);
}

}  // namespace

Translators logic_translators() {
  return {
      {"And", binary(logical_and)},
      {"BitShift", single(shift)},
      {"BitwiseAnd", binary(bitwise_and)},
      {"BitwiseNot", unary(bitwise_not)},
      {"BitwiseOr", binary(bitwise_or)},
      {"BitwiseXor", binary(bitwise_xor)},
      {"Equal", binary(equal)},
      {"Greater", binary(greater)},
      {"GreaterOrEqual", binary(greater_equal)},
      {"IsInf", single(is_infinite)},
      {"IsNaN", unary(is_nan)},
      {"Less", binary(less)},
      {"LessOrEqual", binary(less_equal)},
      {"Not", unary(logical_not)},
      {"Or", binary(logical_or)},
      {"Where", single(choose)},
      {"Xor", binary(logical_xor)},
  };
}

}  // namespace weft::onnx

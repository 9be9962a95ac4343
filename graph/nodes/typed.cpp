#include <weft/nodes/typed.hpp>

#include "compute/message.hpp"
#include "compute/quantized/conversions.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/operands.hpp"
#include "graph/nodes/typed_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(TypedElementwise);

namespace {

using enum TypedOp;

Value add_typed(const TypedElementwise& function, const std::vector<Value>& inputs) {
  return add_node(std::make_unique<TypedNode>(function), inputs).front();
}

// `x`, in the type of `other` if it is a plain float.
Value matched(const Value& x, const Value& other) {
  const float* number = plain_float(x);
  if (number == nullptr) return x;
  const DataType type = other.info().type;
  Value converted = cast(x, type);
  require(is_float(type) || to_reals(*converted.constant()).front() == *number,
          "an operand is {}; expected a number that {} holds", *number, type);
  return converted;
}

Value logical(TypedOp op, const Value& x, const Value& y) {
  for (const Value& operand : {x, y}) {
    require_type(operand.info(), "an operand of a logical function", {DataType::BOOL});
  }
  return typed_binary(op, x, y);
}

// Every bit set, or for BOOL, true.
Value all_ones(DataType type) { return cast(cast(-1, DataType::I8), type); }

}  // namespace

const float* plain_float(const Value& value) {
  const Tensor* tensor = value.constant();
  if (tensor == nullptr || tensor->info.rank() > 0 || tensor->info.type != DataType::F32) {
    return nullptr;
  }
  return static_cast<const float*>(tensor->data);
}

Value typed_binary(TypedOp op, const Value& x, const Value& y) {
  return add_typed({op}, {matched(x, y), matched(y, x)});
}

std::vector<Value> with_scales(const Value& x, const Quantization& quantization) {
  const auto [scales, zero_points] = conversion_parameters(quantization, x.shape());
  return {x, scales, zero_points};
}

Value cast(const Value& x, DataType type) {
  if (x.info().type == type && !x.info().quantization) return x;
  return add_typed({CAST, type}, {x});
}

Value where(const Value& condition, const Value& a, const Value& b) {
  return add_typed({WHERE}, {condition, matched(a, b), matched(b, a)});
}

Value equal(const Value& x, const Value& y) { return typed_binary(EQUAL, x, y); }
Value less(const Value& x, const Value& y) { return typed_binary(LESS, x, y); }
Value less_equal(const Value& x, const Value& y) { return typed_binary(LESS_EQUAL, x, y); }
Value greater(const Value& x, const Value& y) { return less(y, x); }
Value greater_equal(const Value& x, const Value& y) { return less_equal(y, x); }
Value logical_and(const Value& x, const Value& y) { return logical(AND, x, y); }
Value logical_or(const Value& x, const Value& y) { return logical(OR, x, y); }
Value logical_xor(const Value& x, const Value& y) { return logical(XOR, x, y); }
Value logical_not(const Value& x) { return logical(XOR, x, all_ones(DataType::BOOL)); }
Value bitwise_and(const Value& x, const Value& y) { return typed_binary(AND, x, y); }
Value bitwise_or(const Value& x, const Value& y) { return typed_binary(OR, x, y); }
Value bitwise_xor(const Value& x, const Value& y) { return typed_binary(XOR, x, y); }
Value bitwise_not(const Value& x) { return bitwise_xor(x, all_ones(x.info().type)); }
Value shift_left(const Value& x, const Value& count) { return typed_binary(SHIFT_LEFT, x, count); }
Value shift_right(const Value& x, const Value& count) {
  return typed_binary(SHIFT_RIGHT, x, count);
}
Value mod(const Value& x, const Value& y) { return typed_binary(MOD, x, y); }

}  // namespace weft

#include "compute/elementwise/typed.hpp"

#include <algorithm>
#include <array>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

using enum DataType;
using enum TypedOp;

constexpr auto kNames = std::to_array(
    {"cast",    "quantize", "dequantize", "where",       "equal", "less", "less_equal",
     "add",     "sub",      "mul",        "div",         "fmod",  "mod",  "pow",
     "minimum", "maximum",  "shift_left", "shift_right", "and",   "or",   "xor"});
static_assert(kNames.size() == kTypedOpCount);

void require_codes(const TensorInfo& tensor, std::string_view role) {
  require_type(tensor, role, {I8, U8, I16, U16, I32});
}

TensorInfo converted(const TypedElementwise& function, Operands inputs, const Shape& shape) {
  require(function.type <= BOOL, "{} is not a type", static_cast<int>(function.type));
  TensorInfo output(function.type, shape);
  if (function.op == CAST) return output;
  require_float(inputs[1], "the scale");
  require_codes(inputs[2], "the zero point");
  if (function.op == DEQUANTIZE) {
    require_codes(inputs[0], "the input");
    require_float(output, "the output");
    return output;
  }
  require_float(inputs[0], "the input");
  require_codes(output, "the output");
  return {function.type, shape, function.quantization};
}

TensorInfo chosen(Operands inputs, const Shape& shape) {
  const Quantization& scales = inputs[1].quantization;
  require_type(inputs[0], "the condition", {BOOL});
  require_type(inputs[2], "input 2", {inputs[1].type});
  require(scales == inputs[2].quantization && scales.channels() <= 1,
          "the choices have {} and {} scales; expected the same single one, or none",
          scales.channels(), inputs[2].quantization.channels());
  return {inputs[1].type, shape, scales};
}

TensorInfo combined(TypedOp op, Operands inputs, const Shape& shape) {
  const DataType type = inputs[0].type;
  require_type(inputs[1], "input 1", {type});
  for (const Operand& input : inputs) {
    require(!input.quantization, "{} is quantised; expected plain numbers, so dequantize it",
            static_cast<const TensorInfo&>(input));
  }
  if (is_comparison(op)) return {BOOL, shape};
  require(!is_float(type) && (type != BOOL || op >= AND),
          "input 0 has type {}; expected an integer type", type);
  return {type, shape};
}

}  // namespace

template <>
Description describe(const TypedElementwise& function) {
  if (function.op > XOR) return {"elementwise"};
  const bool converts = function.op < WHERE && function.type <= BOOL;
  return {kNames[static_cast<int>(function.op)], converts ? message("to {}", function.type) : ""};
}

template <>
std::vector<TensorInfo> infer(const TypedElementwise& function, Operands inputs) {
  require(function.op <= XOR, "{} is not an element-wise function", static_cast<int>(function.op));
  require_input_count(inputs, arity(function.op), arity(function.op));
  Shape shape;
  for (const Operand& input : inputs) shape = broadcast_shapes(shape, input.shape);
  if (function.op < WHERE) return {converted(function, inputs, shape)};
  return {function.op == WHERE ? chosen(inputs, shape) : combined(function.op, inputs, shape)};
}

DataType lane_type(const Signature& signature) {
  const DataType input = signature.inputs[0].type;
  if (is_float(input) || is_float(signature.outputs[0].type)) return F32;
  return input == U64 ? U64 : I64;
}

std::string typed_refusal(TypedOp op, const Signature& signature) {
  const bool has_doubles = signature.outputs[0].type == F64 ||
                           std::ranges::count(signature.inputs, F64, &Operand::type) > 0;
  return has_doubles && op != WHERE ? "a tensor has type f64; the kernel takes any other" : "";
}

}  // namespace weft

#include "compute/elementwise/typed.hpp"

#include "compute/elementwise/broadcast.hpp"
#include "elementwise.cl.hpp"
#include "kernels_cl/elementwise/broadcast_function.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "typed.cl.hpp"
#include "typed_formulas.cl.hpp"

namespace weft::opencl {
namespace {

using enum DataType;

// With one element an item, an H100 has too few bytes in flight.
constexpr int kWidthOnGpus = 4;

DataType unsigned_like(DataType type) {
  const std::size_t size = size_of(type);
  return size == 1 ? U8 : size == 2 ? U16 : size == 4 ? U32 : U64;
}

// `WHERE` moves bits, so types of one size share a program.
Signature as_bits(Signature signature) {
  for (Operand& input : signature.inputs) input.type = unsigned_like(input.type);
  signature.outputs[0].type = unsigned_like(signature.outputs[0].type);
  return signature;
}

Program program_for(const TypedElementwise& function, const Signature& signature, int width) {
  const DataType lanes = lane_type(signature);
  const DataType result = signature.outputs[0].type;
  Program program{kTypedFormulasCl, kTypedCl, kElementwiseCl};
  std::string inputs;
  for (std::size_t n = 0; n < signature.inputs.size(); ++n) {
    const std::string name(1, "XYZ"[n]);
    inputs += message("{}F({}, {})", n > 0 ? ", " : "", n, name);
    program.define_storage(name, signature.inputs[n].type);
  }
  return program.define("WIDTH", width)
      .define("INPUTS", arity(function.op))
      .define("EACH_INPUT(F)", inputs)
      .define("OUT", "Out")
      .define("LANE_FORMULA", "lane_" + describe(function).type)
      .define("Lane", lanes == F32   ? "float"
                      : lanes == I64 ? "long"
                                     : "ulong")
      .define("Bits", "ulong")
      .define("FLOAT_LANES", lanes == F32)
      .define("INTEGER_LANES", lanes != F32)
      .define("BOOL_RESULT", result == BOOL)
      .define("FLOAT_RESULT", is_float(result))
      .define_storage("RESULT", result)
      .divide_exactly();
}

}  // namespace

template <>
Selection select(const TypedElementwise& function, Signature signature, const Device& device) {
  const std::string refusal = first_refusal(
      {typed_refusal(function.op, signature), item_count_refusal(signature.outputs[0])});
  if (!refusal.empty()) return {refusal};
  if (function.op == TypedOp::QUANTIZE && !device.info().divides_exactly) {
    return {"the device has no correctly rounded division, which exact codes need"};
  }
  agree_on_layout(signature);
  return {.kernel = "typed elements",
          .signature = std::move(signature),
          .make = [function, &device](const Signature& accepted) {
            const int width = device.info().is_cpu ? 1 : kWidthOnGpus;
            const Signature typed = function.op == TypedOp::WHERE ? as_bits(accepted) : accepted;
            return broadcast_function(device, program_for(function, typed, width), width, accepted);
          }};
}

}  // namespace weft::opencl

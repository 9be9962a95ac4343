#include "code_formulas.cl.hpp"
#include "code_rounding.cl.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/quantized/codes.hpp"
#include "elementwise.cl.hpp"
#include "kernels_cl/elementwise/broadcast_function.hpp"
#include "kernels_cl/elementwise/lanes.hpp"
#include "kernels_cl/items.hpp"
#include "lanes.cl.hpp"

namespace weft::opencl {
namespace {

// A function of code_formulas.cl.
struct Formula {
  const char* name;
  std::string inputs;  // As EACH_INPUT lists them, with the parameters last.
  DataType output;
  std::vector<std::byte> parameters;
};

template <class T>
std::vector<std::byte> bytes_of(std::span<const T> objects) {
  return {std::as_bytes(objects).begin(), std::as_bytes(objects).end()};
}

Selection select_formula(const char* kernel, Formula formula, Signature signature,
                         const Device& device) {
  if (std::string refusal = item_count_refusal(signature.outputs[0]); !refusal.empty()) {
    return {refusal};
  }
  agree_on_layout(signature);
  return {.kernel = kernel,
          .signature = std::move(signature),
          .make = [formula = std::move(formula), &device](const Signature& accepted) {
            const int width = lane_count(device.info(), formula.output);
            Program program{kLanesCl, kCodeRoundingCl, kCodeFormulasCl, kElementwiseCl};
            program.define("WIDTH", width)
                .define("INPUTS", std::ssize(accepted.inputs) + 1)
                .define("EACH_INPUT(F)", formula.inputs)
                .define("OUT", to_string(formula.output))
                .define("formula", formula.name);
            return broadcast_function(device, program, width, accepted, formula.parameters);
          }};
}

}  // namespace

template <>
Selection select(const QuantizedArithmetic& op, Signature signature, const Device& device) {
  const TensorInfo& x = signature.inputs[0];
  const TensorInfo& y = signature.inputs[1];
  const CodeFormula numbers(op, x.quantization, y.quantization);
  Formula formula{"combine_codes", message("F(0, {}), F(1, {}), F(2, CodeFormula)", x.type, y.type),
                  op.result.type, bytes_of(std::span(&numbers, 1))};
  return select_formula("code elements", std::move(formula), std::move(signature), device);
}

template <>
Selection select(const Lookup& op, Signature signature, const Device& device) {
  return select_formula(
      "table elements",
      {"look_up_bytes", "F(0, u8), F(1, Table)", DataType::U8, bytes_of(std::span(op.table))},
      std::move(signature), device);
}

}  // namespace weft::opencl

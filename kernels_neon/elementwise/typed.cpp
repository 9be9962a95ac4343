#include "compute/elementwise/typed.hpp"

#include "compute/elementwise/broadcast.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/block_pass.hpp"

namespace weft::cpu {
namespace {

// The common narrow integers have loops of their own, and need no widening.
bool is_own_lane(DataType type) {
  return type == DataType::BOOL || type == DataType::U8 || type == DataType::I32;
}

BlockRecipe recipe_for(TypedOp op, const Signature& signature, const TypedKernels& table) {
  const DataType input = signature.inputs[0].type;
  const DataType output = signature.outputs[0].type;
  if (op == TypedOp::WHERE) return {table.where(output)};
  if (op > TypedOp::WHERE && is_own_lane(input)) return {table.function(op, input)};
  const DataType lanes = lane_type(signature);
  if (op == TypedOp::CAST && output == lanes) return {table.to_lanes(input, lanes)};

  BlockRecipe recipe;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const DataType type = signature.inputs[i].type;
    if (type != lanes) recipe.from_inputs[i] = table.to_lanes(type, lanes);
  }
  if (op == TypedOp::QUANTIZE && size_of(output) == 1) {
    recipe.kernel = table.to_bytes(output);
  } else if (op == TypedOp::CAST) {
    recipe.kernel = table.from_lanes(output, lanes);
  } else {
    recipe.kernel = table.function(op, lanes);
    if (output != lanes && !is_comparison(op)) recipe.to_output = table.from_lanes(output, lanes);
  }
  if (op == TypedOp::DEQUANTIZE && size_of(input) == 1) {
    recipe.kernel = table.from_bytes(input);
    recipe.from_inputs[0] = nullptr;
  }
  return recipe;
}

}  // namespace

template <>
Selection select(const TypedElementwise& function, Signature signature, const Device& device) {
  if (std::string refusal = typed_refusal(function.op, signature); !refusal.empty()) {
    return {refusal};
  }
  agree_on_layout(signature);
  return {.kernel = "typed blocks",
          .signature = std::move(signature),
          .make = [op = function.op, isa = device.isa](const Signature& accepted) {
            return make_block_pass(recipe_for(op, accepted, kernels<TypedKernels>(isa)), accepted,
                                   isa);
          }};
}

}  // namespace weft::cpu

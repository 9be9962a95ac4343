#include "compute/elementwise/broadcast.hpp"
#include "compute/quantized/codes.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/block_pass.hpp"
#include "kernels_neon/quantized/elementwise_kernels.hpp"

namespace weft::cpu {
namespace {

Selection select_blocks(const char* name, BlockRecipe recipe, Signature signature, Isa isa) {
  agree_on_layout(signature);
  return {.kernel = name,
          .signature = std::move(signature),
          .make = [recipe = std::move(recipe), isa](const Signature& accepted) {
            return make_block_pass(recipe, accepted, isa);
          }};
}

}  // namespace

template <>
Selection select(const QuantizedArithmetic& op, Signature signature, const Device& device) {
  const TensorInfo& x = signature.inputs[0];
  const TensorInfo& y = signature.inputs[1];
  const auto formula = std::make_shared<const CodeFormula>(op, x.quantization, y.quantization);
  const BlockKernel kernel =
      kernels<CodeBlockKernels>(device.isa).arithmetic(formula->multiplies, x.type, y.type);
  return select_blocks("code blocks", {.kernel = kernel, .parameters = formula},
                       std::move(signature), device.isa);
}

template <>
Selection select(const Lookup& op, Signature signature, const Device& device) {
  const auto table = std::make_shared<const std::vector<std::uint8_t>>(op.table);
  return select_blocks("table blocks",
                       {.kernel = kernels<CodeBlockKernels>(device.isa).lookup,
                        .parameters = {table, table->data()}},
                       std::move(signature), device.isa);
}

}  // namespace weft::cpu

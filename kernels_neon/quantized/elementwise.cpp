#include "compute/quantized/codes.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/block_pass.hpp"
#include "kernels_neon/quantized/elementwise_kernels.hpp"

namespace weft::cpu {
namespace {

Selection select_blocks(const char* name, BlockProgram::Step step, Signature signature,
                        const Device& device) {
  BlockProgram program(signature.inputs);
  program.add(std::move(step));
  return select_block_pass(name, std::move(program), std::move(signature), device);
}

}  // namespace

template <>
Selection select(const QuantizedArithmetic& op, Signature signature, const Device& device) {
  const TensorInfo& x = signature.inputs[0];
  const TensorInfo& y = signature.inputs[1];
  const auto formula = std::make_shared<const CodeFormula>(op, x.quantization, y.quantization);
  const BlockKernel kernel =
      kernels<CodeBlockKernels>(device.isa).arithmetic(formula->multiplies, x.type, y.type);
  return select_blocks("code blocks", {kernel, DataType::U8, {0, 1}, formula}, std::move(signature),
                       device);
}

template <>
Selection select(const Lookup& op, Signature signature, const Device& device) {
  const auto table = std::make_shared<const std::vector<std::uint8_t>>(op.table);
  return select_blocks(
      "table blocks",
      {kernels<CodeBlockKernels>(device.isa).lookup, DataType::U8, {0}, {table, table->data()}},
      std::move(signature), device);
}

}  // namespace weft::cpu

#include "compute/elementwise/typed.hpp"

#include <numeric>

#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/block_formula.hpp"
#include "kernels_neon/elementwise/block_pass.hpp"
#include "kernels_neon/elementwise/typed_chain.hpp"

namespace weft::cpu {
namespace {

// The common narrow integers have loops of their own, and need no widening.
bool is_own_lane(DataType type) {
  return type == DataType::BOOL || type == DataType::U8 || type == DataType::I32;
}

// Its z is a `BlockFormula`.
void evaluate_formula(const void* x, const void* y, const void* z, void* result, Fetches fetches) {
  const BlockFormula& formula = *static_cast<const BlockFormula*>(z);
  for (std::int64_t at = 0; at < kTypedBlock; at += std::min(formula.capacity(), kTypedBlock)) {
    const auto row = [at](const void* block, bool fetched) {
      return FloatRows{static_cast<float*>(const_cast<void*>(block)) + at, 0, fetched};
    };
    const FloatRows inputs[] = {row(x, fetches.x), row(y, fetches.y)};
    formula.evaluate(inputs, row(result, fetches.result), 1,
                     std::min(formula.capacity(), kTypedBlock - at));
  }
}

// Adds the steps of functions to a program. Each `add` gives the number of the result.
class ProgramBuilder {
 public:
  ProgramBuilder(BlockProgram& program, Isa isa)
      : program_(program), isa_(isa), table_(kernels<TypedKernels>(isa)) {}

  int add(TypedOp op, DataType output, std::vector<int> operands) {
    const DataType input = type_of(operands[0]);
    const auto step = [&](BlockKernel kernel, DataType type) {
      return program_.add({kernel, type, operands});
    };
    if (op == TypedOp::WHERE) return step(table_.where(output), output);
    if (op > TypedOp::WHERE && is_own_lane(input)) return step(table_.function(op, input), output);
    const DataType lanes = lane_type({{TensorInfo(input, {})}, {TensorInfo(output, {})}});
    if (op == TypedOp::CAST && output == lanes) return step(table_.to_lanes(input, lanes), output);

    const bool one_scale = op == TypedOp::QUANTIZE && program_.values[operands[1]].single &&
                           program_.values[operands[2]].single &&
                           size_of(type_of(operands[2])) == 1;
    const bool reads_bytes = op == TypedOp::DEQUANTIZE && size_of(input) == 1;
    for (int& operand : std::span(operands).subspan(reads_bytes ? 1 : 0)) {
      operand = as_lanes(operand, lanes);
    }
    if (op == TypedOp::CAST) return step(table_.from_lanes(output, lanes), output);
    if (op == TypedOp::QUANTIZE && size_of(output) == 1) {
      return step(table_.to_bytes(output, one_scale), output);
    }
    if (is_comparison(op)) return step(table_.function(op, lanes), output);
    return as_type(step(reads_bytes ? table_.from_bytes(input) : table_.function(op, lanes), lanes),
                   output);
  }

  int add(const Elementwise& chain, DataType output, std::vector<int> operands) {
    for (int& operand : operands) operand = as_lanes(operand, DataType::F32);
    operands.resize(2, operands.front());
    const auto formula = std::make_shared<const BlockFormula>(chain, std::vector<bool>{}, isa_);
    return as_type(program_.add({evaluate_formula, DataType::F32, operands, formula}), output);
  }

 private:
  DataType type_of(int value) const { return program_.values[value].type; }

  int as_lanes(int value, DataType lanes) {
    const DataType type = type_of(value);
    return type == lanes ? value : program_.add({table_.to_lanes(type, lanes), lanes, {value}});
  }

  int as_type(int value, DataType type) {
    const DataType lanes = type_of(value);
    return type == lanes ? value : program_.add({table_.from_lanes(type, lanes), type, {value}});
  }

  BlockProgram& program_;
  Isa isa_;
  TypedKernels table_;
};

}  // namespace

Selection select_typed_chain(const TypedChain& chain, Signature signature, const Device& device) {
  BlockProgram program(signature.inputs);
  ProgramBuilder builder(program, device.isa);
  std::vector<int> numbers(signature.inputs.size());  // Of the chain's values, in the program.
  std::iota(numbers.begin(), numbers.end(), 0);
  for (const TypedChain::Link& link : chain.links) {
    std::vector<int> operands = link.operands;
    if (link.function.index() == 1 && operands.size() > 2) return {"a chain has too many inputs"};
    for (int& operand : operands) operand = numbers[operand];
    const auto add = [&](const auto& function) {
      return builder.add(function, link.type, operands);
    };
    numbers.push_back(std::visit(add, link.function));
  }
  if (!program.fits()) return {"the chain is too long"};
  return select_block_pass("typed blocks", std::move(program), std::move(signature), device);
}

template <>
Selection select(const TypedElementwise& function, Signature signature, const Device& device) {
  if (std::string refusal = typed_refusal(function.op, signature); !refusal.empty()) {
    return {refusal};
  }
  std::vector<int> operands{0, 1, 2};
  operands.resize(signature.inputs.size());
  const TypedChain chain{{{function.op, signature.outputs[0].type, operands}}};
  return select_typed_chain(chain, std::move(signature), device);
}

}  // namespace weft::cpu

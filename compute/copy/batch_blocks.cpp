#include "compute/copy/blocks.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

Blocks batch_blocks(const Dims& block, NamedDims margins, std::int64_t first_axis,
                    const TensorInfo& input) {
  const int axes = block.rank();
  require(axes >= 1 && axes <= 3, "block is {}; expected 1 to 3 sides", block);
  const int first = resolve_axis(first_axis, input.rank());
  require(first >= 1 && first + axes <= input.rank(),
          "block {} starts at axis {}; expected it within axes 1 to {} of {}", block, first,
          input.rank() - 1, input.shape);
  const Dims sides = margins.values.empty() ? Dims::filled(axes, 0) : margins.values;
  require(sides.rank() == axes || sides.rank() == 2 * axes, "{} is {}; expected {} or {} values",
          margins.name, sides, axes, 2 * axes);
  require_at_least(sides, margins.name, 0);
  return {.stack_axis = 0,
          .stacked_outside = true,
          .first_axis = first,
          .block = block,
          .before = sides.slice(0, axes),
          .after = sides.slice(sides.rank() - axes, sides.rank())};
}

Blocks blocks_of(const BatchToSpace& op, const TensorInfo& input) {
  return batch_blocks(op.block, {"crops", op.crops}, op.first_axis, input);
}

Blocks blocks_of(const SpaceToBatch& op, const TensorInfo& input) {
  return batch_blocks(op.block, {"padding", op.padding}, op.first_axis, input);
}

}  // namespace

template <>
Description describe(const BatchToSpace& op) {
  return {"batch_to_space", listed({{"block", op.block}, {"crops", op.crops}})};
}

template <>
std::vector<TensorInfo> infer(const BatchToSpace& op, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return {infer_blocks(blocks_of(op, inputs[0]), Toward::IMAGE, inputs[0])};
}

template <>
void reference(const BatchToSpace& op, Views inputs, Views outputs) {
  move_blocks(blocks_of(op, inputs[0].info), Toward::IMAGE, inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const BatchToSpace& op, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_blocks(blocks_of(op, input), Toward::IMAGE, input, signature.outputs[0]);
}

template <>
Description describe(const SpaceToBatch& op) {
  return {"space_to_batch", listed({{"block", op.block}, {"padding", op.padding}})};
}

template <>
std::vector<TensorInfo> infer(const SpaceToBatch& op, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return {infer_blocks(blocks_of(op, inputs[0]), Toward::STACK, inputs[0])};
}

template <>
void reference(const SpaceToBatch& op, Views inputs, Views outputs) {
  move_blocks(blocks_of(op, inputs[0].info), Toward::STACK, inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const SpaceToBatch& op, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_blocks(blocks_of(op, input), Toward::STACK, input, signature.outputs[0]);
}

}  // namespace weft

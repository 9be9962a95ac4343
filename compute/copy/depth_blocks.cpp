#include "compute/copy/blocks.hpp"
#include "compute/copy/lower.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

template <class Op>
Blocks blocks_of(const Op& op, const TensorInfo& input) {
  require_rank(input, "the input", 3, 5);
  const int axes = input.rank() - 2;
  return {.stack_axis = 1,
          .stacked_outside = op.order == BlockOrder::DCR,
          .first_axis = 2,
          .block = Dims::filled(axes, op.block),
          .before = Dims::filled(axes, 0),
          .after = Dims::filled(axes, 0)};
}

std::string parameters(std::int64_t block, BlockOrder order) {
  return message("block {}, {}", block, order == BlockOrder::DCR ? "DCR" : "CRD");
}

}  // namespace

template <>
Description describe(const DepthToSpace& op) {
  return {"depth_to_space", parameters(op.block, op.order)};
}

template <>
std::vector<TensorInfo> infer(const DepthToSpace& op, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return {infer_blocks(blocks_of(op, inputs[0]), Toward::IMAGE, inputs[0])};
}

template <>
void reference(const DepthToSpace& op, Views inputs, Views outputs) {
  move_blocks(blocks_of(op, inputs[0].info), Toward::IMAGE, inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const DepthToSpace& op, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_blocks(blocks_of(op, input), Toward::IMAGE, input, signature.outputs[0]);
}

template <>
Description describe(const SpaceToDepth& op) {
  return {"space_to_depth", parameters(op.block, op.order)};
}

template <>
std::vector<TensorInfo> infer(const SpaceToDepth& op, Operands inputs) {
  require_input_count(inputs, 1, 1);
  return {infer_blocks(blocks_of(op, inputs[0]), Toward::STACK, inputs[0])};
}

template <>
void reference(const SpaceToDepth& op, Views inputs, Views outputs) {
  move_blocks(blocks_of(op, inputs[0].info), Toward::STACK, inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const SpaceToDepth& op, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_blocks(blocks_of(op, input), Toward::STACK, input, signature.outputs[0]);
}

}  // namespace weft

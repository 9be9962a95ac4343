#include "compute/copy/codes.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// The scales of all inputs, one per index along `axis`.
Quantization join_channels(Operands inputs, int axis) {
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  for (const Operand& input : inputs) {
    const bool scaled = has_scales_along(input, axis);
    require(scaled || input.quantization.channels() == 1,
            "an input {} has {} scales; beside scales along axis {}, expected one or one per index",
            input, input.quantization.channels(), axis);
    for (std::int64_t i = 0; i < input.shape[axis]; ++i) {
      scales.push_back(input.quantization.scale(scaled ? i : 0));
      zero_points.push_back(input.quantization.zero_point(scaled ? i : 0));
    }
  }
  return {std::move(scales), std::move(zero_points), axis};
}

Quantization joint_quantization(Operands inputs, int axis) {
  for (const Operand& input : inputs) {
    if (has_scales_along(input, axis)) return join_channels(inputs, axis);
  }
  const Quantization& first = inputs[0].quantization;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const Quantization& other = inputs[i].quantization;
    require(other == first,
            "input {} is quantised otherwise than input 0: {} scales from {}, zero point {}; "
            "expected {} from {}, zero point {}",
            i, other.channels(), other.scale(), other.zero_point(), first.channels(), first.scale(),
            first.zero_point());
  }
  return first;
}

}  // namespace

template <>
Description describe(const Concat& concat) {
  return {"concat", message("axis {}", concat.axis)};
}

template <>
std::vector<TensorInfo> infer(const Concat& concat, Operands inputs) {
  require(!inputs.empty(), "got 0 inputs; expected at least 1");
  const Operand& first = inputs[0];
  const int axis = resolve_axis(concat.axis, first.rank());
  Shape shape = first.shape;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const std::string role = message("input {}", i);
    require_type(inputs[i], role, {first.type});
    require_rank(inputs[i], role, first.rank(), first.rank());
    Shape expected = first.shape;
    expected[axis] = inputs[i].shape[axis];
    require_shape(inputs[i], role, expected);
    shape[axis] += expected[axis];
    require_at_least(shape, "the joined shape", 0);
  }
  return {{first.type, shape, joint_quantization(inputs, axis)}};
}

template <>
void reference(const Concat& concat, Views inputs, Views outputs) {
  Dims corner = Dims::filled(outputs[0].info.rank(), 0);
  for (const TensorView& input : inputs) {
    copy_elements(
        input, {address_of(outputs[0], corner), input.info.with_strides(outputs[0].info.strides)});
    corner[concat.axis] += input.info.shape[concat.axis];
  }
}

template <>
CopyPlan lower(const Concat& concat, Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const int axis = resolve_axis(concat.axis, output.rank());
  CopyPlan plan;
  std::int64_t joined = 0;
  for (int i = 0; i < std::ssize(signature.inputs); ++i) {
    const Operand& input = signature.inputs[i];
    std::vector<Line> lines = straight_lines(input.shape, input.strides, output.strides);
    lines[axis].to.first = joined;
    joined += input.shape[axis];
    add_moves(plan, std::move(lines), output.type, i);
  }
  return plan;
}

}  // namespace weft

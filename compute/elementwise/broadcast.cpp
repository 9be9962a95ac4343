#include "compute/elementwise/broadcast.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Below this, one more step in the plan costs about what it saves. A guess.
constexpr std::int64_t kLeastWorthCopying = 4096;

// The axis along which `tensor` moves least, counted from the end; zero if it moves along none.
int innermost_axis(const TensorInfo& tensor) {
  int innermost = 0;
  for (const std::int64_t axis : tensor.axis_order()) {
    if (tensor.shape[axis] > 1 && tensor.strides[axis] != 0) {
      innermost = static_cast<int>(axis) - tensor.rank();
    }
  }
  return innermost;
}

bool lies_across(const TensorInfo& input, const TensorInfo& output) {
  const int axis = innermost_axis(output);
  return input.count() >= kLeastWorthCopying && axis < 0 && axis >= -input.rank() &&
         input.shape[axis] > 1 && input.strides[axis] != 0 && innermost_axis(input) != axis;
}

// `tensor`, dense, with the axes that it shares with `model` in the same order.
TensorInfo ordered_like(const TensorInfo& tensor, const TensorInfo& model) {
  const int missing = model.rank() - tensor.rank();
  Dims order;
  for (const std::int64_t axis : model.axis_order()) {
    if (axis >= missing) order.push_back(axis - missing);
  }
  return tensor.in_order(order);
}

}  // namespace

BroadcastLoops broadcast_loops(std::span<const TensorInfo> inputs, const TensorInfo& output) {
  std::vector<Strides> strides;
  for (const TensorInfo& input : inputs) strides.push_back(broadcast_strides(input, output.shape));
  strides.push_back(output.strides);

  BroadcastLoops loops{{}, std::vector<Strides>(strides.size())};
  for (const std::int64_t axis : output.axis_order()) {
    const std::int64_t extent = output.shape[axis];
    if (extent == 1) continue;
    const auto continues = [&](const Strides& outer, const Strides& all) {
      return outer[-1] == all[axis] * extent;
    };
    if (loops.extents.empty() || !std::ranges::equal(loops.strides, strides, continues)) {
      loops.extents.push_back(1);
      for (Strides& outer : loops.strides) outer.push_back(0);
    }
    loops.extents[-1] *= extent;
    for (std::size_t i = 0; i < strides.size(); ++i) loops.strides[i][-1] = strides[i][axis];
  }
  if (loops.extents.empty()) return {{1}, std::vector(strides.size(), Strides{1})};
  return loops;
}

void agree_on_layout(Signature& signature) {
  TensorInfo& output = signature.outputs[0];
  const Operand* leader = nullptr;
  for (const Operand& input : signature.inputs) {
    if (input.shape != output.shape) continue;
    if (leader == nullptr || !lies_across(input, output)) leader = &input;
  }
  if (leader != nullptr && lies_across(*leader, output)) output = ordered_like(output, *leader);
  for (Operand& input : signature.inputs) {
    if (lies_across(input, output)) input.lay_out_as(ordered_like(input, output));
  }
}

std::string float_lanes_refusal(const Signature& signature) {
  for (const Operand& input : signature.inputs) {
    if (!is_float(input.type) || input.type == DataType::F64) {
      return message("an input has type {}; the kernel takes f32, f16 or bf16", input.type);
    }
  }
  return {};
}

}  // namespace weft

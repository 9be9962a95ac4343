#include <algorithm>
#include <array>

#include "compute/copy/codes.hpp"
#include "compute/copy/gather.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

const char* name_of(PadMode mode) {
  static constexpr std::array kNames = {"constant", "edge", "reflect", "symmetric", "wrap"};
  const auto index = static_cast<std::size_t>(mode);
  require(index < kNames.size(), "mode is {}; expected a PadMode", index);
  return kNames[index];
}

// The most padding that `mode` can make of an axis.
std::int64_t longest_padding(PadMode mode, std::int64_t extent) {
  if (mode == PadMode::CONSTANT) return kFar;
  if (extent == 0 || mode == PadMode::SYMMETRIC) return extent;
  return mode == PadMode::REFLECT ? extent - 1 : kFar;
}

// The index that `index` reads on an axis of `extent`; it stays outside for a constant.
std::int64_t fold_inside(PadMode mode, std::int64_t index, std::int64_t extent) {
  if (index >= 0 && index < extent) return index;
  switch (mode) {
    case PadMode::EDGE: return index < 0 ? 0 : extent - 1;
    case PadMode::REFLECT: return index < 0 ? -index : 2 * (extent - 1) - index;
    case PadMode::SYMMETRIC: return index < 0 ? -index - 1 : 2 * extent - 1 - index;
    case PadMode::WRAP: return (index % extent + extent) % extent;
    case PadMode::CONSTANT: break;
  }
  return index;
}

// Where an axis of `length` reads one of `extent` that starts `before` positions into it.
std::vector<Piece> pieces_of(PadMode mode, std::int64_t before, std::int64_t extent,
                             std::int64_t length, std::int64_t stride) {
  const Range kept{std::clamp<std::int64_t>(before, 0, length),
                   std::clamp<std::int64_t>(before + extent, 0, length)};
  const Piece middle{kept, {stride, -before}};
  if (mode == PadMode::CONSTANT || length == extent) return {middle};
  if (mode == PadMode::WRAP && extent > 1) {
    return {{{0, length},
             {.stride = 0,
              .first = round_up(before, extent) - before,
              .block = extent,
              .stride_in_block = stride}}};
  }
  const bool mirrored = mode == PadMode::REFLECT || mode == PadMode::SYMMETRIC;
  const std::int64_t step = mirrored ? -1 : 0;
  const std::int64_t skipped = mode == PadMode::REFLECT ? 1 : 0;
  return {{{0, kept.begin}, {stride, skipped - (kept.begin - 1) * step, step}},
          middle,
          {{kept.end, length}, {stride, extent - 1 - skipped - kept.end * step, step}}};
}

}  // namespace

template <>
Description describe(const Pad& pad) {
  const bool constant = pad.mode == PadMode::CONSTANT;
  return {"pad", message("{}, {}", listed({{"before", pad.before}, {"after", pad.after}}),
                         constant ? message("value {}", pad.value) : name_of(pad.mode))};
}

template <>
std::vector<TensorInfo> infer(const Pad& pad, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  const Dims& after = pad.after.empty() ? pad.before : pad.after;
  require(after.rank() == pad.before.rank(), "before is {} and after {}; expected equally many",
          pad.before, after);
  const std::int64_t least = pad.mode == PadMode::CONSTANT ? -kFar : 0;
  require_at_least(pad.before, "before", least);
  require_at_least(after, "after", least);
  const Dims befores = for_last_axes(pad.before, "before", x.rank());
  const Dims afters = for_last_axes(after, "after", x.rank());

  Shape shape = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (befores[axis] == 0 && afters[axis] == 0) continue;
    require_no_scales_along(x, axis);
    const std::int64_t asked = std::max(befores[axis], afters[axis]);
    const std::int64_t most = longest_padding(pad.mode, x.shape[axis]);
    require(asked <= most, "axis {} of {} is padded by {}; {} padding gives at most {}", axis,
            x.shape, asked, name_of(pad.mode), most);
    shape[axis] += befores[axis] + afters[axis];
    require(shape[axis] >= 0, "padding removes {} elements from axis {} of {}; expected at most {}",
            x.shape[axis] - shape[axis], axis, x.shape, x.shape[axis]);
  }
  if (pad.mode == PadMode::CONSTANT) require_one_code(x, pad.value);
  return {{x.type, shape, x.quantization}};
}

template <>
void reference(const Pad& pad, Views inputs, Views outputs) {
  const auto source = [&](Dims index) {
    for (int axis = -pad.before.rank(); axis < 0; ++axis) {
      index[axis] =
          fold_inside(pad.mode, index[axis] - pad.before[axis], inputs[0].info.shape[axis]);
    }
    return index;
  };
  gather(inputs[0], outputs[0], source, pad.value);
}

template <>
CopyPlan lower(const Pad& pad, Signature& signature) {
  const Operand& input = signature.inputs[0];
  const TensorInfo& output = signature.outputs[0];
  const Dims before = for_last_axes(pad.before, "before", input.rank());
  std::vector<Line> lines = straight_lines(output.shape, input.strides, output.strides);
  for (int axis = 0; axis < input.rank(); ++axis) {
    lines[axis].pieces = pieces_of(pad.mode, before[axis], input.shape[axis], output.shape[axis],
                                   input.strides[axis]);
  }
  return plan_of(std::move(lines), output, pad.value);
}

}  // namespace weft

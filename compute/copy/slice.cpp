// Slices and crops: evenly spaced indices along each axis.
#include <algorithm>

#include "compute/copy/codes.hpp"
#include "compute/copy/gather.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/lower.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Along each axis, position p of the output reads index `first + p step`. Only a box with steps of
// 1 and -1 leaves the input.
struct Box {
  Shape size;
  Dims first;
  Dims step;
  double fill = 0;

  explicit Box(const Shape& whole)
      : size(whole), first(Dims::filled(whole.rank(), 0)), step(Dims::filled(whole.rank(), 1)) {}

  // The positions whose indices lie within `extent`.
  Range inside(int axis, std::int64_t extent) const {
    if (std::abs(step[axis]) > 1) return {0, size[axis]};
    const std::int64_t begin = step[axis] > 0 ? -first[axis] : first[axis] - extent + 1;
    return {std::clamp<std::int64_t>(begin, 0, size[axis]),
            std::clamp<std::int64_t>(begin + extent, 0, size[axis])};
  }
  bool leaves(int axis, std::int64_t extent) const {
    return inside(axis, extent).size() < size[axis];
  }
};

// The axes that a slice's lists refer to.
Dims sliced_axes(const Slice& slice, int rank) {
  const auto lists = {&slice.start, &slice.stop, &slice.step, &slice.axes};
  int count = 0;
  for (const Dims* list : lists) count = std::max(count, list->rank());
  for (const Dims* list : lists) {
    require(list->empty() || list->rank() == count,
            "start is {}, stop {}, step {} and axes {}; expected {} values in each, or none",
            slice.start, slice.stop, slice.step, slice.axes, count);
  }
  Dims axes = slice.axes;
  while (axes.rank() < count) axes.push_back(axes.rank());
  return resolve_distinct_axes(axes, "axes", rank);
}

Box box_of(const Slice& slice, const Shape& input) {
  const Dims axes = sliced_axes(slice, input.rank());
  Box box(input);
  for (int i = 0; i < axes.rank(); ++i) {
    const std::int64_t extent = input[axes[i]];
    const std::int64_t step = slice.step.empty() ? 1 : std::clamp(slice.step[i], -kFar, kFar);
    require(step != 0, "step is {}; expected no zero", slice.step);
    const std::int64_t lowest = step > 0 ? 0 : -1;
    const auto bound = [&](const Dims& given, bool low_by_default) {
      if (given.empty()) return low_by_default ? lowest : lowest + extent;
      return std::clamp(given[i] < 0 ? given[i] + extent : given[i], lowest, lowest + extent);
    };
    const std::int64_t start = bound(slice.start, step > 0);
    const std::int64_t stop = bound(slice.stop, step < 0);
    const std::int64_t distance = step > 0 ? stop - start : start - stop;
    const std::int64_t size = distance > 0 ? ceil_div(distance, std::abs(step)) : 0;
    box.size[axes[i]] = size;
    box.first[axes[i]] = size > 0 ? start : 0;
    box.step[axes[i]] = size > 1 ? step : 1;
  }
  return box;
}

Box box_of(const Crop& crop, const Shape& input) {
  require(crop.start.rank() == crop.size.rank(), "start is {} and size {}; expected equally many",
          crop.start, crop.size);
  require_at_least(crop.start, "start", -kFar);
  require_at_least(crop.size, "size", 0);
  Box box(input);
  box.first = for_last_axes(crop.start, "start", input.rank());
  box.fill = crop.fill;
  for (int axis = -crop.size.rank(); axis < 0; ++axis) box.size[axis] = crop.size[axis];
  for (const std::int64_t axis : resolve_distinct_axes(crop.flip, "flip", input.rank())) {
    box.first[axis] += box.size[axis] - 1;
    box.step[axis] = -1;
  }
  return box;
}

std::optional<View> view_of(const Box& box, const TensorInfo& input) {
  View view{input.strides};
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (box.leaves(axis, input.shape[axis])) return std::nullopt;
    view.strides[axis] *= box.step[axis];
    if (box.size.product() > 0) view.offset += box.first[axis] * input.strides[axis];
  }
  return view;
}

template <class Op>
std::vector<TensorInfo> infer_box(const Op& op, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  const Box box = box_of(op, x.shape);
  Quantization quantization = x.quantization;
  if (const int axis = quantization.axis(); has_scales_along(x, axis)) {
    if (box.leaves(axis, x.shape[axis])) require_no_scales_along(x, axis);
    quantization =
        pick_channels(quantization, axis, box.size[axis], box.first[axis], box.step[axis]);
  }
  const TensorInfo output(x.type, box.size, quantization);
  if (!view_of(box, x)) require_one_code(output, box.fill);
  return {output};
}

void gather_box(const Box& box, const TensorView& input, const TensorView& output) {
  const auto source = [&](Dims index) {
    for (int axis = 0; axis < index.rank(); ++axis) {
      index[axis] = box.first[axis] + index[axis] * box.step[axis];
    }
    return index;
  };
  gather(input, output, source, box.fill);
}

CopyPlan lower_box(const Box& box, const TensorInfo& input, const TensorInfo& output) {
  std::vector<Line> lines = straight_lines(output.shape, input.strides, output.strides);
  for (int axis = 0; axis < input.rank(); ++axis) {
    lines[axis].pieces[0] = {box.inside(axis, input.shape[axis]),
                             {input.strides[axis], box.first[axis], box.step[axis]}};
  }
  return plan_of(std::move(lines), output, box.fill);
}

}  // namespace

std::optional<View> Slice::view(const TensorInfo& input) const {
  return view_of(box_of(*this, input.shape), input);
}

template <>
Description describe(const Slice& slice) {
  return {"slice", listed({{"start", slice.start},
                           {"stop", slice.stop},
                           {"step", slice.step},
                           {"axes", slice.axes}})};
}

template <>
std::vector<TensorInfo> infer(const Slice& slice, Operands inputs) {
  return infer_box(slice, inputs);
}

template <>
void reference(const Slice& slice, Views inputs, Views outputs) {
  gather_box(box_of(slice, inputs[0].info.shape), inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const Slice& slice, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_box(box_of(slice, input.shape), input, signature.outputs[0]);
}

std::optional<View> Crop::view(const TensorInfo& input) const {
  return view_of(box_of(*this, input.shape), input);
}

template <>
Description describe(const Crop& crop) {
  return {"crop", listed({{"start", crop.start}, {"size", crop.size}, {"flip", crop.flip}}) +
                      (crop.fill == 0 ? "" : message(", fill {}", crop.fill))};
}

template <>
std::vector<TensorInfo> infer(const Crop& crop, Operands inputs) {
  return infer_box(crop, inputs);
}

template <>
void reference(const Crop& crop, Views inputs, Views outputs) {
  gather_box(box_of(crop, inputs[0].info.shape), inputs[0], outputs[0]);
}

template <>
CopyPlan lower(const Crop& crop, Signature& signature) {
  const Operand& input = signature.inputs[0];
  return lower_box(box_of(crop, input.shape), input, signature.outputs[0]);
}

}  // namespace weft

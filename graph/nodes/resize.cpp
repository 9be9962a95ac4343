// Brings a resize of any rank, axes and type to the kernel's form: two axes of [N, C, H, W].
#include <algorithm>
#include <numeric>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/sampling.hpp>
#include <weft/nodes/typed.hpp>

#include "compute/message.hpp"
#include "compute/sampling/resize_taps.hpp"
#include "graph/nodes/operands.hpp"
#include "graph/operator_node.hpp"

namespace weft {
namespace {

using sampling::ResizedAxis;
using Axes = std::span<const ResizedAxis>;

// `options` for `axes` alone, where they lie among four with `first` and the one after it last.
Resize options_of_pass(Resize options, Axes axes, int first) {
  options.size = options.axes = {};
  options.scales = {};
  options.region.resize(2 * axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    options.size.push_back(axes[i].to);
    options.axes.push_back(axes[i].axis == first ? 2 : 3);
    if (const std::optional<float> scale = axes[i].scale) options.scales.push_back(*scale);
    options.region[i] = axes[i].start;
    options.region[axes.size() + i] = axes[i].end;
  }
  return options;
}

Value reordered(const Value& x, const Dims& order) {
  return std::ranges::is_sorted(order) ? x : transpose(x, order);
}

Value reshaped(const Value& x, const Shape& shape) {
  return x.shape() == shape ? x : reshape(x, shape);
}

// The axes as those of a batch, the channels, `first` and `second`. The channels are the last axis
// if that is free, or else axis 1, so that the usual layouts need no copy.
Dims image_order(int rank, int first, int second) {
  const int channels = second < rank - 1 ? rank - 1 : 1;
  std::vector<std::int64_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (const int axis : {channels, first, second}) {
    std::erase(order, axis);
    order.push_back(axis);
  }
  return Dims(order);
}

// One kernel, for one or two axes of a tensor that has at least two. A single one takes a
// neighbour along.
Value resize_pass(const Value& x, const Resize& options, Axes axes) {
  const int rank = x.shape().rank();
  const int first = std::min(axes.front().axis, rank - 2);
  const int second = std::max(axes.back().axis, first + 1);
  const Dims order = image_order(rank, first, second);
  Dims inverse = order;
  for (int axis = 0; axis < rank; ++axis) inverse[order[axis]] = axis;

  const Value moved = reordered(x, order);
  Shape shape = moved.shape();
  const int batch_axes = std::max(rank - 3, 0);
  const Shape images{shape.slice(0, batch_axes).product(),
                     shape.slice(batch_axes, rank - 2).product(), shape[-2], shape[-1]};
  const Value y = add_operator(options_of_pass(options, axes, first), {reshaped(moved, images)});
  shape[-2] = y.shape()[2];
  shape[-1] = y.shape()[3];
  return reordered(reshaped(y, shape), inverse);
}

// One axis as the height of images whose rows are all the axes after it, so that rows are long.
Value resize_axis(const Value& x, const Resize& options, ResizedAxis axis) {
  Shape shape = x.shape();
  const std::int64_t row = shape.slice(axis.axis + 1, shape.rank()).product();
  Shape merged = shape;
  shape[axis.axis] = axis.to;
  if (shape.rank() == 1) {
    merged = {1, axis.from};
    axis.axis = 1;
  } else if (row > 1 && row <= sampling::kMaxSide) {
    merged = merged.slice(0, axis.axis + 1);
    merged.push_back(row);
  }
  return reshaped(resize_pass(reshaped(x, merged), options, {&axis, 1}), shape);
}

Value resize_in_passes(Value x, const Resize& options, Axes axes) {
  for (; axes.size() >= 2; axes = axes.first(axes.size() - 2)) {
    x = resize_pass(x, options, axes.last(2));
  }
  return axes.empty() ? x : resize_axis(x, options, axes[0]);
}

// A plain node, which unlike `quantize` and `dequantize` links no integer kernels.
Value converted(const TypedElementwise& function, const Value& x, const Quantization& codes) {
  return add_node(make_node(function), with_scales(x, codes)).front();
}

// Rounds only once, at the end.
Value resize_in_float32(const Value& x, const Resize& options, Axes axes) {
  const TensorInfo info = x.info();
  require(info.type != DataType::BOOL, "resize: the input has type bool; expected numbers to mix");
  const Quantization& codes = info.quantization;
  const Value reals = codes ? converted({TypedOp::DEQUANTIZE}, x, codes) : cast(x, DataType::F32);
  const Value y = resize_in_passes(reals, options, axes);
  if (codes) return converted({TypedOp::QUANTIZE, info.type, codes}, y, codes);
  return cast(is_float(info.type) ? y : round(y), info.type);
}

// Nearest pixels that float32 would not hold. Samples off the input pick an added `outside`.
Value pick_along(const Value& x, const Resize& options, const ResizedAxis& axis) {
  const sampling::AxisTaps samples = sampling::resize_taps(options, axis);
  std::vector<std::int32_t> pixels(axis.to, static_cast<std::int32_t>(axis.from));
  for (std::int64_t cell = 0; cell < axis.to; ++cell) {
    for (const sampling::Tap tap : samples.taps_of(cell)) pixels[cell] = tap.pixel;
  }
  Pad outside{.before = Dims::filled(x.shape().rank() - axis.axis, 0), .value = options.outside};
  outside.after = outside.before;
  outside.after[0] = 1;
  return gather(options.sampling == ResizeSampling::REGION ? pad(x, outside) : x,
                Tensor({axis.to}, pixels), axis.axis);
}

Value resize_any(Value x, const Resize& options) {
  std::vector<ResizedAxis> axes = sampling::resized_axes(options, x.shape());
  std::erase_if(axes, [](const ResizedAxis& axis) { return axis.is_unchanged(); });
  if (axes.empty()) return x;
  const DataType type = x.info().type;
  const bool picks = options.interpolation == Interpolation::NEAREST;
  if (type == DataType::F32 ||
      (sampling::is_resized_directly(type) && (picks || axes.size() <= 2))) {
    return resize_in_passes(x, options, axes);
  }
  if (!picks) return resize_in_float32(x, options, axes);
  for (const ResizedAxis& axis : axes) x = pick_along(x, options, axis);
  return x;
}

}  // namespace

WEFT_OPERATOR_NODE(Resize);

Value resize(const Value& x, const Resize& options) {
  const bool is_one_kernel = x.shape().rank() == 4 && options.axes.empty() &&
                             options.size.rank() <= 2 && options.scales.size() <= 2 &&
                             sampling::is_resized_directly(x.info().type);
  if (is_one_kernel) return add_operator(options, {x});
  const auto build = [options](const std::vector<Value>& in) {
    return std::vector{resize_any(in[0], options)};
  };
  return add_layer({.build = build, .type = "resize"}, {x}).front();
}

}  // namespace weft

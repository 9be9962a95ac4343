// Resizing, one axis at a time: each output is a weighted sum of gathered inputs.
#include <algorithm>
#include <cmath>

#include <weft/nodes/indexing.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/precision.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

// The enumerators are in the order of the choices in `read_filter`.
enum Mode { kNearest, kLinear, kCubic };
enum Rounding { kPreferFloor, kPreferCeil, kFloor, kCeil };
enum Mapping { kHalfPixel, kSymmetric, kPyTorch, kAlignCorners, kAsymmetric, kCrop };

struct Filter {
  int mode;
  int rounding = kFloor;
  int mapping = kAsymmetric;
  double cubic_a = 0;
  bool antialias = false;
  bool exclude_outside = false;
  float outside = 0;

  double weight(double distance) const {
    const double x = std::abs(distance);
    if (mode == kLinear) return std::max(1 - x, 0.0);
    if (x <= 1) return ((cubic_a + 2) * x - (cubic_a + 3)) * x * x + 1;
    return x < 2 ? cubic_a * (((x - 5) * x + 8) * x - 4) : 0;
  }
  double nearest(double position) const {
    if (rounding == kFloor || rounding == kCeil)
      return rounding == kFloor ? std::floor(position) : std::ceil(position);
    return rounding == kPreferFloor ? std::ceil(position - 0.5) : std::floor(position + 0.5);
  }
};

struct Axis {
  int axis;
  std::int64_t from;
  std::int64_t to = 0;
  double scale = 1;  // Not always `to` / `from`.
  double start = 0;  // The region, as fractions.
  double end = 1;

  // Where output `index` lies among the inputs.
  double position(int mapping, double index) const {
    const double length = scale * static_cast<double>(from);
    const auto last = static_cast<double>(from - 1);
    const double centred = (index + 0.5) / scale - 0.5;
    switch (mapping) {
      case kSymmetric: return centred + (1 - static_cast<double>(to) / length) * (last + 1) / 2;
      case kPyTorch: return length > 1 ? centred : 0;
      case kAlignCorners: return length > 1 ? index * last / (length - 1) : 0;
      case kAsymmetric: return index / scale;
      case kCrop:
        return last *
               (length > 1 ? start + index * (end - start) / (length - 1) : (start + end) / 2);
      default: return centred;
    }
  }
};

// Before opset 11 there was one mapping and one rounding.
Filter read_filter(Node& node) {
  Filter filter{node.choice("mode", {"nearest", "linear", "cubic"})};
  if (node.opset() < 11) return filter;
  return {filter.mode,
          node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
          node.choice("coordinate_transformation_mode",
                      {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                       "asymmetric", "tf_crop_and_resize"}),
          node.real("cubic_coeff_a", -0.75F),
          node.flag("antialias"),
          node.flag("exclude_outside"),
          node.real("extrapolation_value", 0)};
}

std::vector<double> reals(Node& node, std::size_t input) {
  return node.optional_input(input) ? to_reals(node.constant(input)) : std::vector<double>{};
}

void set_sizes(Node& node, const std::vector<double>& sizes, std::vector<Axis>& axes) {
  for (std::size_t i = 0; i < axes.size(); ++i)
    axes[i].scale = sizes[i] / static_cast<double>(axes[i].from);
  const int policy =
      node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  const auto [least, most] = std::ranges::minmax(axes, {}, &Axis::scale);
  for (Axis& axis : axes) {
    if (policy != 0) axis.scale = policy == 1 ? least.scale : most.scale;
    axis.to = std::llround(axis.scale * static_cast<double>(axis.from));
  }
}

std::vector<Axis> read_axes(Node& node, const Filter& filter) {
  const Shape shape = node.input(0).shape();
  std::vector<Axis> axes;
  const Dims listed = node.dims("axes");
  for (int i = 0; i < (listed.empty() ? shape : listed).rank(); ++i) {
    const int axis = listed.empty() ? i : resolve_axis(listed[i], shape.rank());
    axes.push_back({axis, shape[axis]});
  }
  std::vector<double> scales = reals(node, node.opset() < 11 ? 1 : 2);
  if (const auto fixed = node.attribute<std::vector<float>>("scales"))
    scales.assign(fixed->begin(), fixed->end());
  const std::vector<double> given = scales.empty() ? reals(node, 3) : scales;
  const std::vector<double> region =
      filter.mapping == kCrop ? reals(node, 1) : std::vector<double>{};
  require(!axes.empty() && given.size() == axes.size() &&
              (region.empty() || region.size() == 2 * axes.size()),
          "it has {} scales or sizes and {} region bounds for {} axes", given.size(), region.size(),
          axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const double size = scales.empty() ? given[i] : given[i] * static_cast<double>(axes[i].from);
    require(axes[i].from > 0 && size >= 1 && size <= 1 << 24,
            "axis {} would go from {} to {}; expected 1 to 2^24", axes[i].axis, axes[i].from, size);
    axes[i] = {axes[i].axis,
               axes[i].from,
               static_cast<std::int64_t>(size),
               given[i],
               region.empty() ? 0 : region[i],
               region.empty() ? 1 : region[axes.size() + i]};
  }
  if (scales.empty()) set_sizes(node, given, axes);
  node.ignore("keep_aspect_ratio_policy");  // It applies to sizes only.
  return axes;
}

class AxisResizer {
 public:
  AxisResizer(const Filter& filter, const Axis& axis) : filter_(filter), axis_(axis) {
    for (std::int64_t i = 0; i < axis.to; ++i) {
      positions_.push_back(axis.position(filter.mapping, static_cast<double>(i)));
      require(std::abs(positions_.back()) < 1e9, "the region along axis {} is not finite",
              axis.axis);
    }
  }

  Value resize(const Value& x) const {
    if (axis_.to == axis_.from && axis_.scale == 1 && axis_.start == 0 && axis_.end == 1) return x;
    if (filter_.mode == kNearest) return take(x, [&](double at) { return filter_.nearest(at); });
    const double widening = filter_.antialias ? std::max(1 / axis_.scale, 1.0) : 1;
    const auto reach = static_cast<int>(std::ceil((filter_.mode == kLinear ? 1 : 2) * widening));
    const auto weight = [&](double at, int tap) {
      const double source = std::floor(at) + tap;
      return filter_.exclude_outside && !is_inside(source)
                 ? 0
                 : filter_.weight((source - at) / widening);
    };
    std::vector<double> totals(positions_.size());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      for (int tap = 1 - reach; tap <= reach; ++tap) totals[i] += weight(positions_[i], tap);
    }
    Value sum;
    for (int tap = 1 - reach; tap <= reach; ++tap) {
      const Value weights = along(x, x.info().type, [&](std::size_t i) {
        return totals[i] == 0 ? 0 : weight(positions_[i], tap) / totals[i];
      });
      const Value term = take(x, [&](double at) { return std::floor(at) + tap; }) * weights;
      sum = sum ? sum + term : term;
    }
    return sum;
  }

  // Replaces the outputs that lie off the input.
  Value extrapolate(const Value& y) const {
    if (filter_.mapping != kCrop ||
        std::ranges::all_of(positions_, [&](double at) { return is_inside(at); }))
      return y;
    return where(along(y, DataType::BOOL, [&](std::size_t i) { return is_inside(positions_[i]); }),
                 y, filter_.outside);
  }

 private:
  bool is_inside(double at) const { return at >= 0 && at <= static_cast<double>(axis_.from - 1); }

  Value take(const Value& x, const std::function<double(double)>& source) const {
    std::vector<std::int32_t> indices;
    indices.reserve(positions_.size());
    for (const double at : positions_) {
      indices.push_back(static_cast<std::int32_t>(
          std::clamp(source(at), 0.0, static_cast<double>(axis_.from - 1))));
    }
    return gather(x, Tensor({axis_.to}, indices), axis_.axis);
  }

  // One value per output, shaped to broadcast along the axis of `x`.
  Value along(const Value& x, DataType type,
              const std::function<double(std::size_t)>& value) const {
    Shape shape = Dims::filled(x.shape().rank() - axis_.axis, 1);
    shape[0] = axis_.to;
    std::vector<double> values(positions_.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = value(i);
    const Tensor tensor(TensorInfo{type, shape});
    store_reals(values, tensor);
    return tensor;
  }

  Filter filter_;
  Axis axis_;
  std::vector<double> positions_;
};

// The innermost axis goes first, while the tensor is smallest: its gathers are the slow ones.
Values translate_resize(Node& node) {
  const Filter filter = read_filter(node);
  std::vector<AxisResizer> resizers;
  for (const Axis& axis : read_axes(node, filter)) resizers.emplace(resizers.begin(), filter, axis);
  Value y = filter.mode == kNearest ? node.input(0) : widened(node.input(0));
  if (filter.mode != kNearest) require_float(y.info(), "the input of an interpolation");
  for (const AxisResizer& resizer : resizers) y = resizer.resize(y);
  for (const AxisResizer& resizer : resizers) y = resizer.extrapolate(y);
  return {as_type(y, node.input(0).info().type)};
}

}  // namespace

Translators resize_translators() {
  return {{"Resize", {translate_resize, {1, 2, 3}}}, {"Upsample", {translate_resize, {1}}}};
}

}  // namespace weft::onnx

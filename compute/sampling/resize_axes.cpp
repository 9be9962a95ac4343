#include "compute/sampling/resize_axes.hpp"

#include <algorithm>
#include <cmath>

#include "compute/message.hpp"
#include "compute/sampling/taps.hpp"
#include "compute/shape_rules.hpp"

namespace weft::sampling {
namespace {

int checked_axis_count(const Resize& resize, int rank) {
  const std::int64_t count = resize.size.empty() ? std::ssize(resize.scales) : resize.size.rank();
  const auto fits = [](std::int64_t found, std::int64_t wanted) {
    return found == 0 || found == wanted;
  };
  require(count >= 1 && count <= rank, "got {} sizes or scales; expected 1 to {}", count, rank);
  require(fits(std::ssize(resize.scales), count) && fits(resize.axes.rank(), count),
          "got {} sizes, {} scales and {} axes; expected as many of each that is given",
          resize.size.rank(), resize.scales.size(), resize.axes.rank());
  require(fits(std::ssize(resize.region), 2 * count), "region has {} bounds; expected {}",
          resize.region.size(), 2 * count);
  for (const float bound : resize.region) {
    require(std::isfinite(bound), "region holds {}; expected finite numbers", bound);
  }
  require(std::isfinite(resize.cubic_a), "cubic_a is {}; expected a finite number", resize.cubic_a);
  return static_cast<int>(count);
}

// The scales as given, or those that keep the proportions, or none.
std::vector<float> scales_of(const Resize& resize, const std::vector<ResizedAxis>& axes) {
  if (!resize.scales.empty() || resize.aspect == AspectPolicy::STRETCH) return resize.scales;
  std::vector<float> scales(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    scales[i] = static_cast<float>(resize.size[i]) / static_cast<float>(axes[i].from);
  }
  const auto [least, most] = std::ranges::minmax(scales);
  std::ranges::fill(scales, resize.aspect == AspectPolicy::FIT ? least : most);
  return scales;
}

// In float32, as ONNX infers shapes: ten pixels at a scale of 0.7 are seven.
void apply_scale(const Resize& resize, float scale, ResizedAxis& axis) {
  const double length =
      scale == 1 ? static_cast<double>(axis.from) : scale * static_cast<float>(axis.from);
  require(scale == 1 || (scale > 0 && length <= kMaxSide),
          "the scale of axis {} is {}; expected a positive one that takes {} to at most {}",
          axis.axis, scale, axis.from, kMaxSide);
  axis.scale = scale;
  const auto down = static_cast<std::int64_t>(length);
  const std::int64_t nearest = std::llround(length);
  if (resize.size.empty() || resize.scales.empty()) axis.to = resize.size.empty() ? down : nearest;
  require(axis.to == down || axis.to == nearest,
          "the size of axis {} is {}; expected {} at a scale of {}", axis.axis, axis.to, down,
          scale);
}

void check_extents(const ResizedAxis& axis) {
  const bool fits = axis.to >= 0 && std::max(axis.from, axis.to) <= kMaxSide;
  require(axis.is_unchanged() || (fits && (axis.from > 0 || axis.to == 0)),
          "axis {} would go from {} to {}; expected at most {}, and pixels to take samples from",
          axis.axis, axis.from, axis.to, kMaxSide);
}

}  // namespace

std::vector<ResizedAxis> resized_axes(const Resize& resize, const Shape& shape) {
  const int count = checked_axis_count(resize, shape.rank());
  std::vector<ResizedAxis> axes;
  for (int i = 0; i < count; ++i) {
    const int axis = resolve_axis(resize.axes.empty() ? i - count : resize.axes[i], shape.rank());
    require(std::ranges::count(axes, axis, &ResizedAxis::axis) == 0, "axis {} is listed twice",
            axis);
    axes.push_back({axis, shape[axis], resize.size.empty() ? 0 : resize.size[i]});
    if (resize.sampling == ResizeSampling::REGION && !resize.region.empty()) {
      axes[i].start = resize.region[i];
      axes[i].end = resize.region[count + i];
    }
  }
  const std::vector<float> scales = scales_of(resize, axes);
  for (int i = 0; i < count; ++i) {
    if (!scales.empty()) apply_scale(resize, scales[i], axes[i]);
    check_extents(axes[i]);
  }
  std::ranges::sort(axes, {}, &ResizedAxis::axis);
  return axes;
}

bool is_resized_directly(DataType type) {
  return type == DataType::F32 || type == DataType::F16 || type == DataType::U8 ||
         type == DataType::I8;
}

}  // namespace weft::sampling

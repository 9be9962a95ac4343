#include "compute/sampling/resize_taps.hpp"

#include <algorithm>
#include <cmath>

#include "compute/sampling/cubic.hpp"

namespace weft::sampling {
namespace {

// Positions are rounded as the models' own engines round them, so that a tie between two pixels
// falls the same way: in float32, dividing by a given scale as ONNX Runtime does, and otherwise
// multiplying by the ratio of the extents as LiteRT and PyTorch do.
class Positions {
 public:
  explicit Positions(const ResizedAxis& axis)
      : axis_(axis), from_(static_cast<float>(axis.from)), to_(static_cast<float>(axis.to)) {
    const float length = axis.scale ? *axis.scale * from_ : to_;
    length_ = std::nextafter(length, to_) == to_ ? to_ : length;
  }

  float at(ResizeSampling sampling, float cell) const {
    using enum ResizeSampling;
    const float centre = unscaled(cell + 0.5F);
    switch (sampling) {
      case HALF_PIXEL_SYMMETRIC: return from_ / 2 * (1 - to_ / length_) + centre - 0.5F;
      case PYTORCH_HALF_PIXEL: return length_ > 1 ? centre - 0.5F : 0;
      case ALIGN_CORNERS: return length_ > 1 ? corner_to_corner(cell) : 0;
      case ASYMMETRIC: return unscaled(cell);
      case CELL_CENTERS: return centre;
      case REGION: return in_region(cell);
      default: return centre - 0.5F;
    }
  }

 private:
  float unscaled(float cell) const {
    return axis_.scale ? cell / *axis_.scale : cell * (from_ / to_);
  }

  float corner_to_corner(float cell) const {
    return axis_.scale ? cell * (from_ - 1) / (length_ - 1) : cell * ((from_ - 1) / (length_ - 1));
  }

  // Rounding must not push a sample out of the region, and so off the input.
  float in_region(float cell) const {
    const float start = axis_.start * (from_ - 1);
    const float end = axis_.end * (from_ - 1);
    if (length_ <= 1) return (start + end) / 2;
    const float position = start + cell * (axis_.end - axis_.start) * (from_ - 1) / (length_ - 1);
    return cell == length_ - 1 ? end : position;
  }

  ResizedAxis axis_;
  float from_;
  float to_;
  float length_;  // Before it is rounded to `to_`.
};

// Dividing by a given scale can miss a tie by a rounding error, so a near one counts, as in ONNX
// Runtime.
double nearest_pixel(NearestRounding rounding, double position, bool by_scale) {
  const double slack = by_scale ? 1e-6 : 0;
  switch (rounding) {
    case NearestRounding::HALF_DOWN: return std::ceil(position - 0.5 - slack);
    case NearestRounding::HALF_UP: return std::floor(position + 0.5 + slack);
    case NearestRounding::DOWN: return std::floor(position);
    default: return std::ceil(position);
  }
}

// A linear or cubic filter along one axis.
class Filter {
 public:
  Filter(const Resize& resize, const ResizedAxis& axis) : resize_(resize), last_(axis.from - 1) {
    if (!resize.antialias || axis.to == 0) return;
    const double scale = static_cast<double>(axis.to) / static_cast<double>(axis.from);
    widening_ = std::max(1 / (axis.scale ? *axis.scale : scale), 1.0);
  }

  // The filter covers at most this many pixels on each side of a position.
  std::int64_t reach() const { return static_cast<std::int64_t>(std::ceil(radius() * widening_)); }

  // Pixels beyond an end merge with the outer one, and the weights add up to 1.
  void add_taps(double position, AxisWriter& writer) const {
    const std::int64_t first = static_cast<std::int64_t>(std::floor(position)) + 1 - reach();
    const std::int64_t end = first + 2 * reach();
    double total = 0;
    for (std::int64_t pixel = first; pixel < end; ++pixel) total += weight(pixel, position);
    double merged = 0;
    for (std::int64_t pixel = first; pixel < end && total != 0; ++pixel) {
      merged += weight(pixel, position);
      if (pixel + 1 < end && clamped(pixel + 1) == clamped(pixel)) continue;
      if (merged != 0) writer.add(clamped(pixel), static_cast<float>(merged / total));
      merged = 0;
    }
  }

 private:
  double radius() const { return resize_.interpolation == Interpolation::BICUBIC ? 2 : 1; }
  std::int32_t clamped(std::int64_t pixel) const { return std::clamp(pixel, {}, last_); }

  double weight(std::int64_t pixel, double position) const {
    const double distance = std::abs(static_cast<double>(pixel) - position) / widening_;
    if (distance >= radius() || (resize_.exclude_outside && pixel != clamped(pixel))) return 0;
    return radius() == 1 ? 1 - distance : cubic_weight<double, double>(distance, resize_.cubic_a);
  }

  const Resize& resize_;
  std::int64_t last_;
  double widening_ = 1;
};

}  // namespace

TapLimits resize_tap_limits(const Resize& resize, const ResizedAxis& axis) {
  const bool picks = axis.is_unchanged() || resize.interpolation == Interpolation::NEAREST;
  const std::int64_t per_cell = picks ? 1 : std::min(2 * Filter(resize, axis).reach(), axis.from);
  return {per_cell, per_cell * axis.to};
}

void write_resize_taps(const Resize& resize, const ResizedAxis& axis, AxisWriter writer) {
  const Positions positions(axis);
  const Filter filter(resize, axis);
  const auto last = static_cast<double>(axis.from - 1);
  for (std::int32_t cell = 0; cell < axis.to; ++cell) {
    const double position = positions.at(resize.sampling, static_cast<float>(cell));
    const bool has_pixels =
        resize.sampling != ResizeSampling::REGION || (position >= 0 && position <= last);
    if (axis.is_unchanged()) {
      writer.add(cell, 1);
    } else if (has_pixels && resize.interpolation == Interpolation::NEAREST) {
      const double pixel =
          std::clamp(nearest_pixel(resize.rounding, position, axis.scale.has_value()), 0.0, last);
      writer.add(static_cast<std::int32_t>(pixel), 1.0F);
    } else if (has_pixels) {
      filter.add_taps(position, writer);
    }
    writer.end_cell();
  }
}

AxisTaps resize_taps(const Resize& resize, const ResizedAxis& axis) {
  AxisTaps samples(axis.to, resize_tap_limits(resize, axis));
  write_resize_taps(resize, axis, samples.writer());
  return samples;
}

}  // namespace weft::sampling

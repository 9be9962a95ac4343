#include "compute/sampling/crop_taps.hpp"

#include <algorithm>
#include <cmath>

namespace weft::sampling {
namespace {

// A box along one axis.
struct Span {
  float side;    // Of the image.
  float from;    // In pixels.
  float to;      // In pixels.
  float pixels;  // How many it holds.
  float length;  // From one corner to the other, unrounded and signed.
  float cells;   // The output positions that it fills; the others are letterbox bars.
};

Span span_of(CropSampling sampling, float from, float to, float side) {
  const bool edges = sampling == CropSampling::HALF_PIXEL;
  const float unit = edges ? side : side - 1;
  Span span{
      .side = side, .from = from * unit, .to = to * unit, .pixels = 0, .length = 0, .cells = 0};
  if (sampling == CropSampling::COMPUTE_LIBRARY) {
    span.from = std::floor(span.from + 0.5F);
    span.to = std::floor(span.to + 0.5F);
  }
  span.pixels = std::abs(span.to - span.from) + (edges ? 0.0F : 1.0F);
  span.length = (to - from) * unit;
  return span;
}

// `position` lies between the outer pixels' centres.
inline void add_bilinear(float position, AxisWriter& axis) {
  const auto low = static_cast<std::int32_t>(position);
  const float fraction = position - static_cast<float>(low);
  axis.add(low, 1 - fraction);
  if (fraction > 0) axis.add(low + 1, fraction);
}

// `std::round` for a position on the image, which would be a call on x86.
inline std::int32_t nearest_pixel(float position) {
  const auto low = static_cast<std::int32_t>(position);
  return low + (position - static_cast<float>(low) >= 0.5F ? 1 : 0);
}

void write_tensorflow_cell(const Span& span, float cell, bool nearest, AxisWriter& axis) {
  float position = span.cells > 1 ? span.from + cell * (span.length / (span.cells - 1))
                                  : 0.5F * (span.from + span.to);
  const auto on_image = [&] { return position >= 0 && position <= span.side - 1; };
  // Rounding must not push the last sample out of the box, and so off the image.
  const bool overshoots = span.from <= span.to ? position > span.to : position < span.to;
  if (overshoots && !on_image()) position = span.to;
  if (on_image()) nearest ? axis.add(nearest_pixel(position), 1) : add_bilinear(position, axis);
  axis.end_cell();
}

void write_half_pixel_cell(const Span& span, float cell, bool nearest, AxisWriter& axis) {
  const float centre = span.from + (cell + 0.5F) * (span.length / span.cells);
  if (centre >= 0 && centre <= span.side) {
    const float position = nearest ? std::floor(centre) : centre - 0.5F;
    add_bilinear(std::clamp(position, 0.0F, span.side - 1), axis);
  }
  axis.end_cell();
}

void write_compute_library_cell(const Span& span, float cell, bool nearest, AxisWriter& axis) {
  const float along = cell * span.pixels / span.cells;
  const float whole = std::floor(along);
  const float fraction = nearest ? 0 : along - whole;
  const float direction = span.to < span.from ? -1 : 1;
  const float near = span.from + direction * whole;
  const float far = near + direction;
  const bool has_near = near >= 0 && near < span.side;
  const bool has_far = fraction > 0 && whole + 1 < span.pixels && far >= 0 && far < span.side;
  if (has_near) axis.add(static_cast<std::int32_t>(near), has_far ? 1 - fraction : 1);
  if (has_far) axis.add(static_cast<std::int32_t>(far), has_near ? fraction : 1);
  axis.end_cell(has_near == has_far ? 1 : has_near ? 1 - fraction : fraction);
}

void write_axis(const CropResize& crop, const Span& span, std::int64_t size, AxisWriter axis) {
  const bool nearest = crop.interpolation == Interpolation::NEAREST;
  const auto cells = static_cast<std::int64_t>(span.cells);
  const std::int64_t bar = (size - cells) / 2;
  for (std::int64_t cell = -bar; cell < size - bar; ++cell) {
    const auto at = static_cast<float>(cell);
    if (cell < 0 || cell >= cells) {
      axis.end_cell();
    } else if (crop.sampling == CropSampling::TENSORFLOW) {
      write_tensorflow_cell(span, at, nearest, axis);
    } else if (crop.sampling == CropSampling::HALF_PIXEL) {
      write_half_pixel_cell(span, at, nearest, axis);
    } else {
      write_compute_library_cell(span, at, nearest, axis);
    }
  }
}

}  // namespace

void write_crop_taps(const CropResize& crop, const Shape& images, const std::array<float, 4>& box,
                     AxisWriter rows, AxisWriter columns) {
  Span down = span_of(crop.sampling, box[0], box[2], static_cast<float>(images[2]));
  Span across = span_of(crop.sampling, box[1], box[3], static_cast<float>(images[3]));
  down.cells = static_cast<float>(crop.size[0]);
  across.cells = static_cast<float>(crop.size[1]);
  if (crop.letterbox) {
    const float zoom = std::fmin(down.cells / down.pixels, across.cells / across.pixels);
    for (Span* span : {&down, &across}) {
      span->cells = std::fmin(std::nearbyint(span->pixels * zoom), span->cells);
      span->cells = std::fmax(span->cells, 1.0F);
    }
  }
  write_axis(crop, down, crop.size[0], rows);
  write_axis(crop, across, crop.size[1], columns);
}

}  // namespace weft::sampling

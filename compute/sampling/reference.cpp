#include <algorithm>
#include <cmath>

#include "compute/elements.hpp"
#include "compute/sampling/resampling.hpp"

namespace weft::sampling {
namespace {

template <class ValueAt>
float fold_taps(Fold fold, std::span<const Tap> taps, const ValueAt& value_at) {
  float result = fold == Fold::MAXIMUM ? -INFINITY : 0;
  for (const Tap& tap : taps) {
    const float term = tap.weight * value_at(tap.pixel);
    if (fold == Fold::WEIGHTED_SUM) {
      result += term;
    } else if (term > result || std::isnan(term)) {
      result = term;
    }
  }
  return result;
}

float pixel_at(const Source& source, Views inputs, const Dims& index) {
  const Plane& plane = source.planes[source.color ? index[1] : 0];
  const std::int64_t at = plane.offset + index[0] * plane.image_stride +
                          index[1] * plane.channel_stride +
                          (index[2] >> plane.row_shift) * plane.row_stride +
                          (index[3] >> plane.pixel_shift) * plane.pixel_stride;
  const std::byte* element = static_cast<const std::byte*>(inputs[plane.input].data) +
                             at * static_cast<std::int64_t>(size_of(source.type));
  return static_cast<float>(load_number(element, source.type)) - plane.zero_point;
}

void convert_color(const ColorMatrix& matrix, std::vector<float>& pixel) {
  const float luma = matrix.luma * pixel[0];
  const float p = pixel[1];
  const float q = pixel[2];
  pixel[0] = luma + matrix.first_q * q;
  pixel[1] = luma + matrix.middle_p * p + matrix.middle_q * q;
  pixel[2] = luma + matrix.last_p * p;
  for (float& channel : pixel) channel = std::clamp(channel, 0.0F, 255.0F);
}

float finish(float value, const Level& level, float coverage, const TensorInfo& output) {
  value = (value - level.mean) * level.gain;
  if (coverage < 1)
    value = coverage > 0 ? level.fill + (value - level.fill) * coverage : level.fill;
  if (is_float(output.type)) return value;
  return (std::isnan(value) ? 0 : std::nearbyint(value)) + output.quantization.zero_point();
}

}  // namespace

void resample_plainly(const Resampling& resampling, Views inputs, const TensorView& output) {
  const Source& source = resampling.source;
  const Shape& shape = output.info.shape;
  std::vector<Buffer> buffers;
  for (const TensorView& input : inputs) buffers.push_back({input.data});
  std::vector<float> pixel(shape[1]);

  for (std::int64_t box = 0; box < shape[0]; ++box) {
    AxisTaps rows(shape[2], resampling.row_limits);
    AxisTaps columns(shape[3], resampling.column_limits);
    const std::int64_t image =
        resampling.place(buffers, box, rows.writer(), columns.writer()).value_or(0);
    for_each_index(shape.slice(2, 4), [&](const Dims& cell) {
      for (std::int64_t c = 0; c < shape[1]; ++c) {
        pixel[c] = fold_taps(resampling.fold, rows.taps_of(cell[0]), [&](std::int64_t y) {
          return fold_taps(resampling.fold, columns.taps_of(cell[1]), [&](std::int64_t x) {
            return pixel_at(source, inputs, {image, c, y, x});
          });
        });
      }
      if (source.color) convert_color(*source.color, pixel);
      const float coverage = rows.cells[cell[0]].coverage * columns.cells[cell[1]].coverage;
      for (std::int64_t c = 0; c < shape[1]; ++c) {
        store_number(address_of(output, {box, c, cell[0], cell[1]}), output.info.type,
                     finish(pixel[c], resampling.levels[c], coverage, output.info));
      }
    });
  }
}

}  // namespace weft::sampling

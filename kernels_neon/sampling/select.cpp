#include <array>
#include <cstdlib>

#include "kernels_neon/sampling/resampler.hpp"

namespace weft::cpu {
namespace {

using resample::Lanes;

// Up to here, whole pixels fill a vector better than one pixel's channels do.
constexpr std::int64_t kFewChannels = 4;

bool steps_by(const TensorInfo& tensor, int axis, std::int64_t stride) {
  return tensor.shape[axis] <= 1 || tensor.strides[axis] == stride;
}

// Any source is read where it lies; the output follows the source's layout unless both are cheap.
Lanes choose_lanes(const sampling::Source& source, TensorInfo& output) {
  const sampling::Plane& plane = source.planes.front();
  const std::int64_t channels = source.shape[1];
  if (channels > kFewChannels && plane.channel_stride == 1) {
    if (!steps_by(output, 1, 1)) output = output.channels_last();
    return Lanes::CHANNELS;
  }
  const bool has_pixels =
      source.color || std::abs(plane.channel_stride) < std::abs(plane.pixel_stride);
  if (channels <= kFewChannels && has_pixels && steps_by(output, 1, 1) &&
      steps_by(output, 3, channels)) {
    return Lanes::PIXELS;
  }
  if (!steps_by(output, 3, 1)) output = output.row_major();
  return Lanes::COLUMNS;
}

template <class Op>
Selection select_resampler(const Op& op, Signature signature, const Device& device) {
  static constexpr std::array kNames = {"resample columns", "resample pixels", "resample channels"};
  const Lanes lanes =
      choose_lanes(sampling::resampling_of(op, signature.inputs).source, signature.outputs[0]);
  return {.kernel = kNames[static_cast<std::size_t>(lanes)],
          .signature = std::move(signature),
          .make = [op, lanes, device](const Signature& accepted) {
            return make_resampler(sampling::resampling_of(op, accepted.inputs), accepted.outputs[0],
                                  lanes, device);
          }};
}

}  // namespace

template <>
Selection select(const CropResize& crop, Signature signature, const Device& device) {
  return select_resampler(crop, std::move(signature), device);
}

template <>
Selection select(const RoiAlign& align, Signature signature, const Device& device) {
  return select_resampler(align, std::move(signature), device);
}

template <>
Selection select(const RoiPool& pool, Signature signature, const Device& device) {
  return select_resampler(pool, std::move(signature), device);
}

}  // namespace weft::cpu

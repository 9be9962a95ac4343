#include "kernels_neon/sampling/route.hpp"

#include <array>
#include <cstdlib>

namespace weft::cpu::resample {
namespace {

bool steps_by(const TensorInfo& tensor, int axis, std::int64_t stride) {
  return tensor.shape[axis] <= 1 || tensor.strides[axis] == stride;
}

// Short output rows leave most lanes idle. On Zen 4, making channels the lanes saves about as much
// on each such row as transposing 64 elements of the input costs.
bool is_worth_transposing(const Shape& images, const Shape& output) {
  constexpr std::int64_t kManyChannels = 16;
  constexpr std::int64_t kShortRow = 24;
  constexpr std::int64_t kElementsPerRow = 64;
  return images[1] >= kManyChannels && output[3] <= kShortRow && images.product() > 0 &&
         output[0] * output[2] >= images[0] * images[2] * images[3] / kElementsPerRow;
}

// A group's staged images and staged box stay in the caches. Cells of many taps need a wider group
// to pay for their loops. Measured on Zen 4.
std::int64_t group_for(const sampling::Resampling& resampling) {
  constexpr std::int64_t kGroupsToHideOverlap = 4;  // The last group overlaps the one before.
  const std::int64_t channels = resampling.source.shape[1];
  const std::int64_t group = resampling.row_limits.per_cell <= 2 ? 32 : 64;
  return channels % group == 0 || channels >= kGroupsToHideOverlap * group ? group : 0;
}

}  // namespace

Route choose_route(const sampling::Resampling& resampling, const TensorInfo& output) {
  const sampling::Source& source = resampling.source;
  const sampling::Plane& plane = source.planes.front();
  const std::int64_t channels = source.shape[1];
  const bool channels_adjoin = plane.channel_stride == 1;
  if (channels > kFewChannels &&
      (channels_adjoin || is_worth_transposing(source.shape, output.shape))) {
    const bool is_planar = !channels_adjoin && !steps_by(output, 1, 1);
    return {Lanes::CHANNELS, !channels_adjoin, !steps_by(output, 1, 1),
            is_planar ? group_for(resampling) : 0};
  }
  const bool has_pixels =
      source.color || std::abs(plane.channel_stride) < std::abs(plane.pixel_stride);
  if (channels <= kFewChannels && has_pixels && steps_by(output, 1, 1) &&
      steps_by(output, 3, channels)) {
    return {Lanes::PIXELS};
  }
  return {.lanes = Lanes::COLUMNS, .stages_output = !steps_by(output, 3, 1)};
}

std::string to_string(const Route& route) {
  constexpr std::array kNames = {"resample columns", "resample pixels", "resample channels"};
  return std::string(kNames[static_cast<std::size_t>(route.lanes)]) +
         (route.stages_input ? ", staged input" : "") +
         (route.stages_output ? ", staged output" : "");
}

}  // namespace weft::cpu::resample

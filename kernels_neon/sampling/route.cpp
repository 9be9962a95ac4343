#include "kernels_neon/sampling/route.hpp"

#include <array>
#include <cstdlib>

#include "compute/arithmetic.hpp"
#include "kernels_neon/last_cache.hpp"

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

Route lanes_and_stages(const sampling::Resampling& resampling, const TensorInfo& output) {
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

// Boxes read each pixel several times, which counts against the cache as much as their output does.
bool outgrows_caches(const sampling::Resampling& resampling, const TensorInfo& output,
                     const Device& device) {
  const TensorInfo images(resampling.source.type, resampling.source.shape);
  const std::size_t passes = resampling.takes_whole_images ? 1 : 2;
  return outgrows_last_cache(output.bytes(), images.bytes() + passes * output.bytes(), device);
}

bool is_streamed(const sampling::Resampling& resampling, const Route& route,
                 const TensorInfo& output, const Device& device) {
  const bool can_stream = device.isa == Isa::AVX2 || device.isa == Isa::AVX512;
  if (!can_stream || !outgrows_caches(resampling, output, device)) return false;
  if (route.stages_output) return one_box_of(one_group_of(output, route)).is_dense();
  const std::int64_t channels = route.lanes == Lanes::COLUMNS ? 1 : output.shape[1];
  const std::int64_t line = channels * (route.lanes == Lanes::CHANNELS ? 1 : output.shape[3]);
  return output.type == DataType::F32 && output.is_dense() &&
         line * sizeof(float) % kStreamedBytes == 0;
}

// Strips pay where bilinear boxes read each pixel several times, and have enough work in each strip
// to hide that they are placed anew. Cells of more taps already share theirs. Measured on Zen 5.
std::int64_t strips_for(const sampling::Resampling& resampling, const Route& route,
                        const TensorInfo& output, const Device& device) {
  constexpr std::int64_t kLeastElementsPerStrip = 1024;
  const TensorInfo images(resampling.source.type, resampling.source.shape);
  if (route.lanes != Lanes::CHANNELS || route.stages_input || route.stages_output ||
      resampling.takes_whole_images || resampling.row_limits.per_cell > 2 ||
      output.count() < images.count()) {
    return 1;
  }
  const std::int64_t strips = ceil_div(2 * images.bytes(), device.l2_bytes);
  const bool pays = strips > 2 && strips <= images.shape[2] / 2 &&
                    one_box_of(output).count() >= strips * kLeastElementsPerStrip;
  return pays ? strips : 1;
}

// Where the channels would leave half of a cell's last vector idle, narrower ones are a fifth
// faster on Zen 4.
Isa isa_for(const Route& route, std::int64_t channels, Isa widest) {
  const bool is_ragged = channels == 8 || (channels > 16 && channels <= 24);
  return widest == Isa::AVX512 && route.lanes == Lanes::CHANNELS && is_ragged ? Isa::AVX2 : widest;
}

}  // namespace

TensorInfo one_box_of(TensorInfo output) {
  output.shape[0] = 1;
  return output;
}

TensorInfo one_group_of(TensorInfo tensor, const Route& route) {
  if (route.group > 0) tensor.shape[1] = route.group;
  return tensor;
}

Route choose_route(const sampling::Resampling& resampling, const TensorInfo& output,
                   const Device& device) {
  Route route = lanes_and_stages(resampling, output);
  route.streams = is_streamed(resampling, route, output, device);
  route.strips = strips_for(resampling, route, output, device);
  route.isa = isa_for(route, output.shape[1], device.isa);
  return route;
}

// The stages win on floats in long runs, and beyond the caches; on Zen 4 also in pixels that fill
// several cache lines. Zen 5 copies any pixel faster, and Zen 3 gains later from streaming.
bool repeats_faster_by_copy(const TensorInfo& images, const TensorInfo& output,
                            const Device& device) {
  constexpr std::int64_t kLongestRun = 4;
  constexpr std::int64_t kMostChannels = 32;
  if (images.type != DataType::F32) return true;
  const bool has_short_runs = output.shape[3] <= kLongestRun * images.shape[3];
  if (device.isa != Isa::AVX512) return has_short_runs && output.bytes() <= device.l3_bytes;
  if (outgrows_last_cache(output.bytes(), images.bytes() + output.bytes(), device)) return false;
  if (is_zen5_or_later(device) && !steps_by(output, 3, 1)) return true;
  return has_short_runs && (steps_by(output, 3, 1) || output.shape[1] <= kMostChannels);
}

std::string to_string(const Route& route) {
  constexpr std::array kNames = {"resample columns", "resample pixels", "resample channels"};
  return std::string(kNames[static_cast<std::size_t>(route.lanes)]) +
         (route.stages_input ? ", staged input" : "") +
         (route.stages_output ? ", staged output" : "") + (route.strips > 1 ? ", in strips" : "") +
         (route.streams ? ", streaming" : "");
}

}  // namespace weft::cpu::resample

// Which way a resampling takes through the CPU's stages.
#pragma once

#include <weft/cpu_target.hpp>

#include "compute/sampling/resampling.hpp"

namespace weft::cpu::resample {

// Up to here, whole pixels fill a vector better than one pixel's channels do.
inline constexpr std::int64_t kFewChannels = 4;

// What stores around the caches must be multiples of.
inline constexpr std::size_t kStreamedBytes = 16;

// What the lanes of a vector are. They are stored side by side.
enum class Lanes : std::uint8_t {
  COLUMNS,   // Neighbouring cells of one channel.
  PIXELS,    // Neighbouring cells with all of their few channels.
  CHANNELS,  // Channels of one cell, which lie side by side in the source too.
};

struct Route {
  Lanes lanes;
  bool stages_input = false;   // The images are first copied, channels last.
  bool stages_output = false;  // Each box is made as the lanes need it, then copied from the cache.
  std::int64_t group = 0;  // If not 0, all boxes are done for this many channels, then the next.
  bool streams = false;    // The output goes around the caches.
  // If above 1, the images are cut into this many strips of rows, and all boxes take what they need
  // from one while it is in cache.
  std::int64_t strips = 1;
  Isa isa = Isa::PORTABLE;
};

TensorInfo one_box_of(TensorInfo output);
TensorInfo one_group_of(TensorInfo tensor, const Route& route);

// There is a route for any strides.
Route choose_route(const sampling::Resampling& resampling, const TensorInfo& output,
                   const Device& device);

// For a resize that only repeats pixels.
bool repeats_faster_by_copy(const TensorInfo& images, const TensorInfo& output,
                            const Device& device);

std::string to_string(const Route& route);

}  // namespace weft::cpu::resample

#pragma once

#include <weft/cpu_target.hpp>

#include "compute/sampling/resampling.hpp"

namespace weft::cpu::resample {

// What the lanes of a vector are. In the output they must lie side by side.
enum class Lanes : std::uint8_t {
  COLUMNS,   // Neighbouring cells of one channel.
  PIXELS,    // Neighbouring cells with all of their few channels.
  CHANNELS,  // Channels of one cell, which lie side by side in the source too.
};

std::unique_ptr<IFunction> make_resampler(sampling::Resampling resampling, const TensorInfo& output,
                                          Lanes lanes, const Device& device);

}  // namespace weft::cpu::resample

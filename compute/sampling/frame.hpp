// Camera frames as a source of three channels.
#pragma once

#include "compute/sampling/resampling.hpp"

namespace weft::sampling {

std::string to_string(PixelFormat format);

// How many of the inputs hold the images.
std::size_t image_input_count(const CropResize& crop);

// The frames whose planes are the first inputs; throws unless they fit the format and each other.
Source frame_source(const FrameFormat& format, Operands inputs);

}  // namespace weft::sampling

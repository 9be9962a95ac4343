#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace weft {

/// How a position between pixels gets its value. Along other than two axes, each works alike.
enum class Interpolation : std::uint8_t {
  BILINEAR,  ///< The four pixels around it, weighted by distance.
  NEAREST,   ///< One pixel.
  BICUBIC,   ///< The sixteen pixels around it, weighted by Keys's cubic.
};

}  // namespace weft
#pragma GCC visibility pop

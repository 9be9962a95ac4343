// Sizes are computed in 64 bits, and become a `size_t` only here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/message.hpp"

namespace weft {

inline constexpr bool kHas32BitAddresses = sizeof(std::size_t) == 4;

// Throws if no object could have this many bytes.
inline std::size_t addressable(std::uint64_t bytes) {
  if constexpr (kHas32BitAddresses) {
    require(bytes <= PTRDIFF_MAX, "{} bytes are too many for a 32-bit program", bytes);
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace weft

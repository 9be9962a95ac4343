// What the dense engines know of a core beyond its `Device`.
#pragma once

#include <weft/cpu_target.hpp>

namespace weft::cpu {

// Its larger first-level cache tells it from AMD's earlier cores.
inline bool is_zen5_or_later(const Device& device) {
  return device.spare_adders && device.l1_bytes >= 48 << 10;
}

// A broadcast from memory takes no arithmetic unit.
inline bool broadcasts_freely(const Device& device) { return is_zen5_or_later(device); }

// A few streams are read fastest without prefetch instructions.
inline bool streams_unaided(const Device& device) { return is_zen5_or_later(device); }

}  // namespace weft::cpu

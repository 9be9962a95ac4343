// Integer elements without a detour through doubles, which do not hold every i64.
#pragma once

#include <cstring>

#include "compute/elements.hpp"

namespace weft {

// A u64 keeps its bits.
inline std::int64_t load_integer(const void* element, DataType type) {
  if (size_of(type) < 8) return static_cast<std::int64_t>(load_number(element, type));
  std::int64_t bits = 0;
  std::memcpy(&bits, element, sizeof bits);
  return bits;
}

// Keeps the low bytes, which come first in memory.
inline void store_wrapped(void* element, DataType type, std::uint64_t bits) {
  std::memcpy(element, &bits, size_of(type));
}

}  // namespace weft

#pragma once

#include <cstdint>

namespace weft::cpu {

inline constexpr std::int64_t kCacheLine = 64;  // In bytes.
inline constexpr std::int64_t kLineFloats = kCacheLine / sizeof(float);

}  // namespace weft::cpu

#pragma once

#include <cstdint>

namespace weft::opencl {

// A size as a kernel's `uint`. The caller has refused any that does not fit.
inline std::uint32_t narrow(std::int64_t value) { return static_cast<std::uint32_t>(value); }

}  // namespace weft::opencl

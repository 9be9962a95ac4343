// The .npy format: a magic string, a version, the header's size, a Python dictionary, the data.
#pragma once

#include <array>
#include <bit>
#include <string_view>

namespace weft {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// NumPy's kind and size of each `DataType`, in that order. It has no bfloat16.
inline constexpr std::array<std::string_view, 13> kNpyTypes = {
    "f4", "f2", "", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "b1"};

}  // namespace weft

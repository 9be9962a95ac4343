#pragma once

#include <string_view>

namespace weft::images {

// How a camera says that a JPEG or PNG file is turned, from 1 to 8; 1 is upright, and the default.
inline int exif_orientation(std::string_view file) {
  using namespace std::string_view_literals;
  const std::string_view mark = file.starts_with("\x89PNG") ? "eXIf"sv : "Exif\0\0"sv;
  const std::size_t found = file.find(mark);
  if (found == std::string_view::npos) return 1;

  // A TIFF structure follows: its byte order, and the offset of a list of 12-byte entries.
  const std::string_view tiff = file.substr(found + mark.size());
  const bool big_endian = tiff.starts_with("MM");
  if (!big_endian && !tiff.starts_with("II")) return 1;
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at < tiff.size() && size <= tiff.size() - at; ++i) {
      value = value << 8 | static_cast<unsigned char>(tiff[at + (big_endian ? i : size - 1 - i)]);
    }
    return value;
  };
  constexpr std::size_t kOrientationTag = 0x112;
  const std::size_t list = number(4, 4);
  for (std::size_t index = 0; index < number(list, 2); ++index) {
    const std::size_t entry = list + 2 + 12 * index;
    const std::size_t value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8)
      return static_cast<int>(value);
  }
  return 1;
}

}  // namespace weft::images

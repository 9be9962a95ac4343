#include "compute/printable.hpp"

#include <array>
#include <bit>

#include "compute/message.hpp"

namespace weft {
namespace {

bool is_shown(char32_t letter) {
  const auto within = [&](char32_t first, char32_t last) {
    return letter >= first && letter <= last;
  };
  const bool is_control = letter < ' ' || within(0x7f, 0x9f);
  const bool steers_lines = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool is_no_letter = within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || letter > 0x10ffff;
  return !is_control && !steers_lines && !is_no_letter;
}

// The bytes of the first letter; 0 unless it is well formed and shown.
std::size_t shown_length(std::string_view text) {
  static constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(lead);
  if (length == 0) return is_shown(lead) ? 1 : 0;
  if (length == 1 || length >= kLeastOfLength.size() || length > text.size()) return 0;
  char32_t letter = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    letter = letter << 6 | (byte & 0x3f);
  }
  return letter >= kLeastOfLength[length] && is_shown(letter) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const bool is_kept = kept.find(text.front()) != std::string_view::npos;
    const std::size_t length = is_kept ? 1 : shown_length(text);
    shown += length > 0 ? text.substr(0, length) : message("\\x{:02x}", text.front() & 0xff);
    text.remove_prefix(length > 0 ? length : 1);
  }
  return shown;
}

}  // namespace weft

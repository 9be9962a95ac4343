#pragma once

#include <string>
#include <string_view>

namespace weft {

// `text` as a quoted JSON string, in printable ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace weft

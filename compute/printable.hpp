#pragma once

#include <string>
#include <string_view>

namespace weft {

// `text` as UTF-8 that only shows itself. The bytes of control characters, of marks that reorder or
// break a line, and of whatever is not UTF-8 become escapes such as \x1b, except those in `kept`.
std::string printable(std::string_view text, std::string_view kept = {});

}  // namespace weft

// GCC 13 sees an overrun that is not there in the big integers of {fmt} 9.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define FMT_HEADER_ONLY
// Keeps std::locale, which is large, out of static programs.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#include "compute/message.hpp"

#include <fmt/format.h>

namespace weft::detail {

std::string fill_in(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace weft::detail

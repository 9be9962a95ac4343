#define FMT_HEADER_ONLY
#include "compute/message.hpp"

#include <fmt/format.h>

namespace weft::detail {

std::string fill_in(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace weft::detail

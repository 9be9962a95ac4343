// Text for errors and plans.
#pragma once

#include <fmt/core.h>

#include <string>
#include <type_traits>

#include <weft/error.hpp>
#include <weft/tensor_info.hpp>

namespace weft {
namespace detail {

// Weft's own types print through their `to_string`.
template <class T>
decltype(auto) printable(const T& value) {
  if constexpr (requires { to_string(value); }) {
    return to_string(value);
  } else {
    return value;
  }
}

// Out of line, so that only one file compiles the body of {fmt}.
std::string fill_in(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string format_printables(fmt::string_view pattern, const Args&... arguments) {
  return fill_in(pattern, fmt::make_format_args(arguments...));
}

}  // namespace detail

// `pattern` with each {} replaced, whatever the locale.
template <class... Args>
std::string message(std::string_view pattern, const Args&... arguments) {
  return detail::format_printables(pattern, detail::printable(arguments)...);
}

template <class... Args>
[[noreturn]] void fail(std::string_view pattern, const Args&... arguments) {
  throw Error(message(pattern, arguments...));
}

template <class... Args>
void require(bool condition, std::string_view pattern, const Args&... arguments) {
  if (!condition) fail(pattern, arguments...);
}

}  // namespace weft

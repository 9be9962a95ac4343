#pragma once

#include <stdexcept>
#include <string_view>

#pragma GCC visibility push(default)
namespace weft {

/// What Weft throws. Its text names the node, the value found and the value expected.
class Error : public std::runtime_error {
 public:
  /// Controls other than newlines and tabs, and bytes that are not UTF-8, become escapes.
  explicit Error(std::string_view text);
};

/// The host or the device has no room for a tensor or a thread. What threw it stays usable. Small
/// objects throw `std::bad_alloc` instead.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// The OpenCL device has failed. Models that use it need a new `GraphContext`.
class DeviceLostError : public Error {
 public:
  using Error::Error;
};

}  // namespace weft
#pragma GCC visibility pop

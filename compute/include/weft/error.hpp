#pragma once

#include <stdexcept>

#pragma GCC visibility push(default)
namespace weft {

/// What Weft throws. Its text names the node, the value found and the value expected.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The host or the device has no room for a tensor. What threw it stays usable.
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

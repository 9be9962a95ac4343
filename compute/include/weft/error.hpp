#pragma once

#include <stdexcept>

namespace weft {

/// The one exception that Weft throws. Its text names the node, the value found and the value
/// expected.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace weft

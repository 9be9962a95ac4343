#pragma once

#include <weft/error.hpp>

namespace weft {

// A translator's refusal that holds whatever the operator's inputs are.
struct Unsupported : Error {
  using Error::Error;
};

}  // namespace weft

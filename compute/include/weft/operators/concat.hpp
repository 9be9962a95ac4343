#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Joins one or more inputs of any type, each in any layout. Throws unless they agree in type, in
/// every other axis and in quantisation; scales along the joined axis are joined too.
struct Concat {
  std::int64_t axis = 1;  ///< The axis that grows.
};

}  // namespace weft
#pragma GCC visibility pop

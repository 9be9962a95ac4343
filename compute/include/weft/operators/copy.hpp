#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The identity, for any type, from any strides to any strides. Plans use it to change layouts.
struct Copy {};

}  // namespace weft
#pragma GCC visibility pop

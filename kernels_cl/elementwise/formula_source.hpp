// Element-wise chains as OpenCL C, to be given to a `Program` ahead of the source that calls them.
#pragma once

#include <string>
#include <string_view>

#include <weft/operators/elementwise.hpp>

namespace weft::opencl {

// Defines `type name(type v0, type v1, ...)`, with one parameter per input of the chain. `type` is
// "float" or one of its vectors.
std::string formula_source(const Elementwise& chain, std::string_view name, std::string_view type);

}  // namespace weft::opencl

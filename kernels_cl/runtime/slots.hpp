// Words of 64 bits in which the groups of one launch can meet by atomic operations. A queue keeps
// one buffer of them for all its launches, so that it stays in the device's cache.
#pragma once

#include <cstdint>

#include <weft/function.hpp>

namespace weft::opencl {

// A `cl_mem` of zeros for the next launch on the call's queue, which must leave them zero. Null for
// none. It allocates only if that queue never had so many.
void* lend_slots(const Invocation& call, std::int64_t count);

}  // namespace weft::opencl

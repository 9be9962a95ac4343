#pragma once

#include <weft/opencl_target.hpp>

namespace weft::opencl {

// A function that copies `bytes` from its input on the host to its output on the device, through
// memory that the device can read directly. A driver does that too, but on one thread. The queue
// must have finished between two runs. Null where this gains nothing.
std::unique_ptr<IFunction> pinned_upload(const Device& device, std::size_t bytes);

}  // namespace weft::opencl

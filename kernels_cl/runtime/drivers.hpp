#pragma once

#include <vector>

#include "kernels_cl/runtime/api.hpp"

namespace weft::opencl {

// The devices of all platforms. The first call loads the drivers, and keeps them from taking over
// the process's signals.
std::vector<cl::Device> all_devices();

}  // namespace weft::opencl

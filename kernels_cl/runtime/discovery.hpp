#pragma once

#include <weft/opencl_target.hpp>

#include "kernels_cl/runtime/api.hpp"

namespace weft::opencl {

DeviceInfo query(const cl::Device& device);

// The device that `open_device` describes.
cl::Device find_device(std::string_view name_or_index);

}  // namespace weft::opencl

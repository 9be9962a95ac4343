// The host's side of lanes.cl.
#pragma once

#include <weft/opencl_target.hpp>

namespace weft::opencl {

// The WIDTH of a program: a native vector, and 16 bytes of `type` at least.
inline int lane_count(const DeviceInfo& device, DataType type) {
  return device.float_lanes >= 16 ? 16 : device.float_lanes >= 8 || size_of(type) < 4 ? 8 : 4;
}

}  // namespace weft::opencl

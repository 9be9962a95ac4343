// The host's side of lanes.cl.
#pragma once

#include <algorithm>

#include <weft/opencl_kernel.hpp>

#include "compute/message.hpp"

namespace weft::opencl {

// The WIDTH of a program: a native vector, and 16 bytes of `type` at least.
inline int lane_count(const DeviceInfo& device, DataType type) {
  return device.float_lanes >= 16 ? 16 : device.float_lanes >= 8 || size_of(type) < 4 ? 8 : 4;
}

// One work-item for each of `items`, which share nothing.
inline Grid independent_items(std::int64_t items, const Kernel& kernel) {
  return Grid::linear(items, std::min<std::int64_t>(256, kernel.max_group()));
}

// Kernels number their work-items in 32 bits. Empty if `tensor` is small enough for that.
inline std::string item_count_refusal(const TensorInfo& tensor) {
  if (tensor.count() <= INT32_MAX) return {};
  return message("{} has {} elements; the kernel takes at most {}", tensor, tensor.count(),
                 INT32_MAX);
}

}  // namespace weft::opencl

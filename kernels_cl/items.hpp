// Grids of work-items, and their limits.
#pragma once

#include <algorithm>

#include <weft/opencl_kernel.hpp>

#include "compute/message.hpp"

namespace weft::opencl {

// NVIDIA's drivers launch no more along the second and third axes of a grid.
inline constexpr std::int64_t kMostOuterGroups = 65535;

inline constexpr std::int64_t kUsualGroup = 128;
inline constexpr std::int64_t kLargeGroup = 256;

// A work-item for each of `count` independent things, in smaller groups if the kernel needs that.
inline Grid item_each(const Kernel& kernel, std::int64_t count, std::int64_t group = kUsualGroup) {
  return Grid::linear(count, std::min(group, kernel.max_group()));
}

// Kernels number their work-items in 32 bits. Empty if `tensor` is small enough for that.
inline std::string item_count_refusal(const TensorInfo& tensor) {
  if (tensor.count() <= INT32_MAX) return {};
  return message("{} has {} elements; the kernel takes at most {}", tensor, tensor.count(),
                 INT32_MAX);
}

}  // namespace weft::opencl

#pragma once

#include <vector>

#include <weft/opencl_target.hpp>

namespace weft::opencl {

template <class T>
Memory upload(const std::vector<T>& values, const Device& device) {
  return device.allocate(values.size() * sizeof(T), values.data());
}

}  // namespace weft::opencl

// The extensions that kernels ask about.
#pragma once

#include <weft/opencl_target.hpp>

namespace weft::opencl {

inline constexpr std::string_view kHalves = "cl_khr_fp16";
inline constexpr std::string_view kDoubles = "cl_khr_fp64";
inline constexpr std::string_view kLongAtomics = "cl_khr_int64_extended_atomics";
inline constexpr std::string_view kArmDot = "cl_arm_integer_dot_product_int8";
inline constexpr std::string_view kKhronosDot = "cl_khr_integer_dot_product";
inline constexpr std::string_view kNvidia = "cl_nv_device_attribute_query";  // And so inline PTX.

inline bool lists(const DeviceInfo& device, std::string_view extension) {
  return device.extensions.find(extension) != std::string::npos;
}

}  // namespace weft::opencl

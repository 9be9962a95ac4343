// The Khronos C++ bindings, at OpenCL 1.2. Only the files of this folder include them.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string_view>

namespace weft::opencl {

[[noreturn]] void fail_with_status(cl_int status, std::string_view action);

// Throws "OpenCL could not <action>", with the status by name.
inline void check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS) fail_with_status(status, action);
}

}  // namespace weft::opencl

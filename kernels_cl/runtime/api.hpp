// The Khronos C++ bindings, at OpenCL 1.2. Only the files of this folder include them.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cstdint>
#include <string_view>

namespace weft::opencl {

// What CL_OUT_OF_RESOURCES means, which depends on the call.
enum class Resources : std::uint8_t {
  MEMORY,
  KERNEL,  // The kernel needs more registers or local memory than there are.
  DEVICE,  // It has crashed, which is also what an unexplained failure of a wait means.
};

[[noreturn]] void fail_with_status(cl_int status, std::string_view action, Resources resources);

// Throws "OpenCL could not <action>", with the status by name, as a fault if it is one.
inline void check(cl_int status, std::string_view action, Resources resources = Resources::MEMORY) {
  if (status != CL_SUCCESS) fail_with_status(status, action, resources);
}

// Property `Name` of a context, a queue, a buffer or the like.
template <cl_uint Name, class Object>
auto property(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto value = object.template getInfo<Name>(&status);
  check(status, "read a property");
  return value;
}

// Makes a call that must not be left undone again, if it fails.
template <class Call>
cl_int insisting(const Call& call) {
  const cl_int status = call();
  return status == CL_SUCCESS ? status : call();
}

}  // namespace weft::opencl

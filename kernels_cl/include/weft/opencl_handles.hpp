#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <weft/opencl_target.hpp>

#pragma GCC visibility push(default)
namespace weft::opencl {

/// A device in a context of your own, which Weft retains.
std::shared_ptr<const Device> adopt_device(cl_context context, cl_device_id device);

/// A queue of your own, which Weft retains.
/// @throws Error if it is out of order, or belongs to another context or device.
std::unique_ptr<Queue> adopt_queue(const Device& device, cl_command_queue queue);

/// The device's context; it is not retained for you.
cl_context context_of(const Device& device);

/// The device's own handle.
cl_device_id handle_of(const Device& device);

/// The queue's own handle; it is not retained for you.
cl_command_queue handle_of(Queue& queue);

}  // namespace weft::opencl
#pragma GCC visibility pop

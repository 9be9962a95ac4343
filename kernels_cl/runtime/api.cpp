#include "kernels_cl/runtime/api.hpp"

#include "compute/message.hpp"

namespace weft::opencl {
namespace {

constexpr cl_int kNvidiaFault = -9999;  // A kernel has touched memory that is not its own.

const char* meaning(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_INVALID_COMMAND_QUEUE:
    case kNvidiaFault: return "the device has failed";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "out of device memory";
    case CL_OUT_OF_RESOURCES: return "out of device resources";
    case CL_OUT_OF_HOST_MEMORY: return "out of host memory";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "an earlier command failed";
    case CL_INVALID_CONTEXT: return "an object belongs to another context";
    case CL_INVALID_MEM_OBJECT: return "a buffer is not valid";
    case CL_INVALID_KERNEL_NAME: return "the program has no such kernel";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS: return "the arguments do not match the kernel's parameters";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE: return "the work-group does not fit the device";
    case CL_INVALID_EVENT_WAIT_LIST: return "an event is not valid";
    case CL_INVALID_BUFFER_SIZE: return "the buffer's size does not fit the device";
    default: return "see the status in CL/cl.h";
  }
}

}  // namespace

void fail_with_status(cl_int status, std::string_view action, Resources resources) {
  const std::string text =
      message("OpenCL could not {}: {} (status {})", action, meaning(status), status);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
      (status == CL_OUT_OF_RESOURCES && resources == Resources::MEMORY)) {
    throw OutOfMemoryError(text);
  }
  // Weft retains its queues, so only a reset makes one invalid.
  if (status == CL_DEVICE_NOT_AVAILABLE || status == CL_INVALID_COMMAND_QUEUE ||
      status == kNvidiaFault ||
      (resources == Resources::DEVICE && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)) {
    throw DeviceLostError(text);
  }
  throw Error(text);
}

}  // namespace weft::opencl

#include <utility>

#include <weft/opencl_kernel.hpp>

#include "compute/message.hpp"
#include "kernels_cl/runtime/device.hpp"
#include "kernels_cl/runtime/queue.hpp"

namespace weft::opencl {

Kernel::Kernel(const Device& device, const Program& program, const char* name) {
  const NativeDevice& native = NativeDevice::of(device);
  // Warnings are off because some drivers print them to the caller's standard error.
  std::string options = "-cl-std=CL1.2 -w";
  if (program.divides_exactly() && device.info().divides_exactly) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  const cl::Program built = native.programs().get(program.text(), options);

  cl_int status = CL_SUCCESS;
  cl::Kernel kernel(built, name, &status);
  check(status, message("create kernel {}", name));
  const std::size_t most =
      kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(native.handle(), &status);
  check(status, "read a kernel's limits");
  max_group_ = static_cast<std::int64_t>(std::min(most, device.info().max_work_group));
  handle_ = std::shared_ptr<void>(std::exchange(kernel(), nullptr), clReleaseKernel);
}

void Kernel::set(unsigned& index, const Buffer& buffer) {
  set_bytes(index++, static_cast<const void*>(&buffer.base), sizeof buffer.base);
  set(index, cl_long{buffer.offset});
}

void Kernel::set_bytes(unsigned index, const void* value, std::size_t size) {
  check(clSetKernelArg(static_cast<cl_kernel>(handle_.get()), index, size, value),
        "set a kernel's argument");
}

void Kernel::enqueue(const Invocation& call, const Grid& grid) {
  require(call.queue != nullptr, "an OpenCL function was run without a queue");
  NativeQueue::of(*call.queue).launch(static_cast<cl_kernel>(handle_.get()), grid);
}

}  // namespace weft::opencl

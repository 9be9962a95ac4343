#include "kernels_cl/runtime/device.hpp"

#include <weft/opencl_handles.hpp>

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "compute/threads/start.hpp"
#include "kernels_cl/runtime/discovery.hpp"
#include "kernels_cl/runtime/queue.hpp"
#include "ptx_trial.cl.hpp"

namespace weft::opencl {

NativeDevice::NativeDevice(const cl::Context& context, const cl::Device& device)
    : context_(context),
      handle_(device),
      info_(query(device)),
      programs_(std::make_shared<ProgramCache>(context, device)),
      records_(std::make_shared<Records>(programs_->compiler())) {
  if (info_.matrix_units != MatrixUnits::PTX) return;
  try {
    programs_->get(std::string(kPtxTrialCl), "-w");
  } catch (const Error& error) {
    pass_on_fault(error);
    info_.matrix_units = MatrixUnits::NONE;
  }
}

Memory NativeDevice::allocate(std::size_t bytes, const void* contents) const {
  if (contents == nullptr || bytes == 0) return create_buffer(0, bytes, nullptr);
  return create_buffer(CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(contents));
}

Memory NativeDevice::share(void* host, std::size_t bytes) const {
  return create_buffer(CL_MEM_USE_HOST_PTR, bytes, host);
}

Memory NativeDevice::create_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const {
  if (bytes > info_.max_allocation) {
    throw OutOfMemoryError(message("a buffer of {} bytes is needed, but {} allows only {}", bytes,
                                   info_.name, info_.max_allocation));
  }
  cl_int status = CL_SUCCESS;
  // OpenCL has no empty buffers.
  cl_mem buffer = clCreateBuffer(context_(), CL_MEM_READ_WRITE | flags,
                                 std::max<std::size_t>(bytes, 1), host, &status);
  check(status, "allocate a buffer");
  return {std::shared_ptr<void>(buffer, clReleaseMemObject), bytes};
}

std::size_t NativeDevice::bytes_of(Buffer buffer) const {
  const cl::Buffer memory(static_cast<cl_mem>(buffer.base), true);
  if (property<CL_MEM_CONTEXT>(memory)() != context_()) {
    fail("an OpenCL buffer belongs to another context than the one open on {}", info_.name);
  }
  return property<CL_MEM_SIZE>(memory);
}

std::unique_ptr<Queue> NativeDevice::make_queue(bool profiling) const {
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue queue(context_, handle_, profiling ? CL_QUEUE_PROFILING_ENABLE : 0,
                               &status);
  check(status, "create a queue");
  return std::make_unique<NativeQueue>(queue);
}

std::shared_ptr<const Device> NativeDevice::posing_as(DeviceInfo info) const {
  const auto copy = std::make_shared<NativeDevice>(*this);
  copy->info_ = std::move(info);
  return copy;
}

Records& records_of(const Device& device) { return *NativeDevice::of(device).records_; }

std::shared_ptr<const Device> with_log(const Device& device, std::shared_ptr<dense::LayerLog> log) {
  const auto copy = std::make_shared<NativeDevice>(NativeDevice::of(device));
  copy->log_ = std::move(log);
  return copy;
}

dense::LayerLog* log_of(const Device& device) { return NativeDevice::of(device).log_.get(); }

std::shared_ptr<const Device> open_device(std::string_view name_or_index) {
  const cl::Device device = find_device(name_or_index);
  cl_int status = CL_SUCCESS;
  const cl::Context context =
      starting_threads([&] { return cl::Context(device, nullptr, nullptr, nullptr, &status); });
  check(status, "create a context");
  return std::make_shared<NativeDevice>(context, device);
}

std::shared_ptr<const Device> adopt_device(cl_context context, cl_device_id device) {
  require(context != nullptr && device != nullptr, "the OpenCL context or device is null");
  return std::make_shared<NativeDevice>(cl::Context(context, true), cl::Device(device, true));
}

std::shared_ptr<const Memory> upload_packed(const Device& device, const Constant& constant,
                                            const std::string& format,
                                            const std::function<Tensor(const Tensor&)>& pack) {
  // The cached buffer retains its context, so no other context can take this address meanwhile.
  const void* context = context_of(device);
  return constant.packed<Memory>(message("opencl {} {}", context, format),
                                 [&](const Tensor& values) {
                                   const Tensor packed = pack(values);
                                   return device.allocate(packed.info.bytes(), packed.data);
                                 });
}

cl_context context_of(const Device& device) { return NativeDevice::of(device).context()(); }

cl_device_id handle_of(const Device& device) { return NativeDevice::of(device).handle()(); }

}  // namespace weft::opencl

#pragma once

#include <weft/opencl_target.hpp>

#include "kernels_cl/runtime/api.hpp"
#include "kernels_cl/runtime/logging_device.hpp"
#include "kernels_cl/runtime/program_cache.hpp"
#include "kernels_cl/runtime/records.hpp"

namespace weft::opencl {

// The only implementation of `Device`.
class NativeDevice final : public Device {
 public:
  NativeDevice(const cl::Context& context, const cl::Device& device);

  static const NativeDevice& of(const Device& device) {
    return static_cast<const NativeDevice&>(device);
  }

  const DeviceInfo& info() const override { return info_; }
  Memory allocate(std::size_t bytes, const void* contents) const override;
  Memory share(void* host, std::size_t bytes) const override;
  std::size_t bytes_of(Buffer buffer) const override;
  std::unique_ptr<Queue> make_queue(bool profiling) const override;
  std::shared_ptr<const Device> posing_as(DeviceInfo info) const override;

  const cl::Context& context() const { return context_; }
  const cl::Device& handle() const { return handle_; }
  ProgramCache& programs() const { return *programs_; }

 private:
  friend Records& records_of(const Device& device);
  friend std::shared_ptr<const Device> with_log(const Device& device,
                                                std::shared_ptr<dense::LayerLog> log);
  friend dense::LayerLog* log_of(const Device& device);

  Memory create_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const;

  cl::Context context_;
  cl::Device handle_;
  DeviceInfo info_;
  std::shared_ptr<ProgramCache> programs_;
  std::shared_ptr<Records> records_;
  std::shared_ptr<dense::LayerLog> log_;
};

}  // namespace weft::opencl

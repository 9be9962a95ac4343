#pragma once

#include <weft/opencl_target.hpp>

#include "kernels_cl/runtime/api.hpp"
#include "kernels_cl/runtime/program_cache.hpp"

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
  Memory create_buffer(cl_mem_flags flags, std::size_t bytes, void* host) const;

  cl::Context context_;
  cl::Device handle_;
  DeviceInfo info_;
  std::shared_ptr<ProgramCache> programs_;
};

}  // namespace weft::opencl

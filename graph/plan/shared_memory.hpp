#pragma once

#include <weft/opencl_target.hpp>

#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"

namespace weft {

// One tensor that crosses between the host and a device with the same memory, without a copy. It
// has a buffer of its own, because no kernel may write to a buffer while any of it is mapped.
class SharedMemory {
 public:
  SharedMemory(const opencl::Device& device, std::size_t bytes, bool written_by_host)
      : host_(round_up(bytes, HostMemory::kAlignment), kPage),
        device_(device.share(host_.data(), host_.bytes())),
        written_by_host_(written_by_host) {}

  Buffer host_address() const { return {host_.data()}; }
  Buffer device_address() const { return device_.buffer(); }

  void begin_run(opencl::Queue& queue) {
    unmap(queue);  // In case the last run failed to.
    if (written_by_host_) map(queue, true);
  }
  // Once it is written, both sides may read it.
  void publish(opencl::Queue& queue) {
    unmap(queue);
    map(queue, false);
  }
  void unmap(opencl::Queue& queue) {
    if (mapped_) queue.unmap(device_);
    mapped_ = false;
  }

 private:
  static constexpr std::size_t kPage = 4096;

  void map(opencl::Queue& queue, bool overwrite) {
    queue.map(device_, overwrite);
    mapped_ = true;
  }

  HostMemory host_;
  opencl::Memory device_;
  bool written_by_host_;
  bool mapped_ = false;
};

}  // namespace weft

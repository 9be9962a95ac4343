#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/runtime/api.hpp"

namespace weft::opencl {

// The only implementation of `Queue`.
class NativeQueue final : public Queue {
 public:
  explicit NativeQueue(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  static NativeQueue& of(Queue& queue) { return static_cast<NativeQueue&>(queue); }

  void write(Buffer to, const void* from, std::size_t bytes) override;
  void read(Buffer from, void* to, std::size_t bytes) override;
  void map(const Memory& memory, bool overwrite) override;
  void unmap(const Memory& memory) override;
  void finish() override;
  void start_timing() override;
  std::vector<Interval> stop_timing() override;

  void launch(cl_kernel kernel, const Grid& grid);
  cl_mem slots(std::size_t count);  // See slots.hpp.
  cl_command_queue handle() const { return queue_(); }

 private:
  // Where the next command leaves its event: nowhere, unless the queue is timing.
  cl_event* next_event() { return timing_ ? &events_.emplace_back()() : nullptr; }
  // The same for a command that gives the host results. It always leaves one.
  cl_event* next_delivery() { return timing_ ? next_event() : &(delivery_ = cl::Event())(); }

  cl::CommandQueue queue_;
  cl::Event delivery_;
  bool timing_ = false;
  std::vector<cl::Event> events_;
  cl::Buffer slots_;
  std::size_t slot_count_ = 0;
};

}  // namespace weft::opencl

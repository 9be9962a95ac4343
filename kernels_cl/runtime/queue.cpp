#include "kernels_cl/runtime/queue.hpp"

#include <bit>
#include <utility>

#include <weft/opencl_handles.hpp>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_cl/runtime/slots.hpp"

namespace weft::opencl {
namespace {

cl_mem memory_of(Buffer buffer) { return static_cast<cl_mem>(buffer.base); }

}  // namespace

void NativeQueue::write(Buffer to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check(clEnqueueWriteBuffer(queue_(), memory_of(to), CL_FALSE, to.offset, bytes, from, 0, nullptr,
                             next_event()),
        "copy to the device");
}

void NativeQueue::read(Buffer from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  check(clEnqueueReadBuffer(queue_(), memory_of(from), CL_FALSE, from.offset, bytes, to, 0, nullptr,
                            next_delivery()),
        "copy from the device");
}

// A buffer over host memory always maps to that memory, so the address need not be kept.
void NativeQueue::map(const Memory& memory, bool overwrite) {
  cl_int status = CL_SUCCESS;
  clEnqueueMapBuffer(queue_(), memory_of(memory.buffer()), CL_FALSE,
                     overwrite ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, 0, memory.bytes(), 0,
                     nullptr, overwrite ? next_event() : next_delivery(), &status);
  check(status, "map a buffer");
}

void NativeQueue::unmap(const Memory& memory) {
  const cl::Buffer buffer(memory_of(memory.buffer()), true);
  check(clEnqueueUnmapMemObject(queue_(), buffer(), property<CL_MEM_HOST_PTR>(buffer), 0, nullptr,
                                next_event()),
        "unmap a buffer");
}

// `clFinish` need not report a command that was terminated; only events do.
void NativeQueue::finish() {
  const cl::Event delivery = std::move(delivery_);
  check(insisting([&] { return queue_.finish(); }), "finish its commands", Resources::DEVICE);
  if (delivery() == nullptr) return;
  check(property<CL_EVENT_COMMAND_EXECUTION_STATUS>(delivery), "run a command", Resources::DEVICE);
}

void NativeQueue::start_timing() {
  require((property<CL_QUEUE_PROPERTIES>(queue_) & CL_QUEUE_PROFILING_ENABLE) != 0,
          "the OpenCL queue cannot time commands; create it with CL_QUEUE_PROFILING_ENABLE");
  events_.clear();
  timing_ = true;
}

std::vector<Interval> NativeQueue::stop_timing() {
  timing_ = false;
  const std::vector<cl::Event> events = std::exchange(events_, {});
  finish();
  std::vector<Interval> intervals;
  intervals.reserve(events.size());
  for (const cl::Event& event : events) {
    Interval& interval = intervals.emplace_back();
    check(event.getProfilingInfo(CL_PROFILING_COMMAND_START, &interval.start), "time a command");
    check(event.getProfilingInfo(CL_PROFILING_COMMAND_END, &interval.end), "time a command");
  }
  return intervals;
}

void NativeQueue::launch(cl_kernel kernel, const Grid& grid) {
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  for (std::size_t axis = 0; axis < global.size(); ++axis) {
    if (grid.items[axis] == 0) return;
    global[axis] = round_up(grid.items[axis], grid.group[axis]);
    local[axis] = grid.group[axis];
  }
  check(clEnqueueNDRangeKernel(queue_(), kernel, global.size(), nullptr, global.data(),
                               local.data(), 0, nullptr, next_event()),
        "launch a kernel", Resources::KERNEL);
}

// Earlier launches keep a replaced buffer alive.
cl_mem NativeQueue::slots(std::size_t count) {
  if (count <= slot_count_) return slots_();
  count = std::bit_ceil(count);
  const std::size_t bytes = count * sizeof(cl_ulong);
  cl_int status = CL_SUCCESS;
  cl::Buffer more(property<CL_QUEUE_CONTEXT>(queue_), CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status, "allocate a buffer");
  check(queue_.enqueueFillBuffer(more, cl_ulong{0}, 0, bytes), "clear a buffer");
  slots_ = std::move(more);
  slot_count_ = count;
  return slots_();
}

void* lend_slots(const Invocation& call, std::int64_t count) {
  if (count == 0 || call.queue == nullptr) return nullptr;
  return NativeQueue::of(*call.queue).slots(count);
}

std::unique_ptr<Queue> adopt_queue(const Device& device, cl_command_queue queue) {
  require(queue != nullptr, "the OpenCL queue is null");
  const cl::CommandQueue adopted(queue, true);
  require(property<CL_QUEUE_CONTEXT>(adopted)() == context_of(device) &&
              property<CL_QUEUE_DEVICE>(adopted)() == handle_of(device),
          "the OpenCL queue belongs to another context or device than {}", device.info().name);
  require((property<CL_QUEUE_PROPERTIES>(adopted) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
          "the OpenCL queue is out of order; expected an in-order queue");
  return std::make_unique<NativeQueue>(adopted);
}

cl_command_queue handle_of(Queue& queue) { return NativeQueue::of(queue).handle(); }

}  // namespace weft::opencl

// The OpenCL calls that Weft makes. Each passes on to the real one, unless it is to fail.
#include "tests/faults/failing_opencl.hpp"

#include <dlfcn.h>
#include <sys/prctl.h>

#include <future>

#include <weft/opencl_handles.hpp>

#include "tests/faults/injection.hpp"
#include "tests/support/targets.hpp"

namespace weft::test {

constinit std::atomic<int> refusal_status = CL_OUT_OF_HOST_MEMORY;
constinit std::atomic<int> lost_status = 0;
constinit std::atomic<int> terminated_status = 0;
constinit std::atomic<int> build_status = 0;
constinit std::atomic<long> programs_built = 0;

std::shared_ptr<const opencl::Device> watched_device() {
  static const auto kLoaded = std::async(std::launch::async, [] {
                                prctl(PR_SET_NAME, kDriverThreadName);
                                return opencl::list_devices().size();
                              }).get();
  static_cast<void>(kLoaded);
  return opencl_device();
}

namespace {

template <class Function, class... Arguments>
auto call_driver(Function* /*type*/, const char* name, Arguments... arguments) {
  ++driver_calls_open;
  const auto result = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name))(arguments...);
  --driver_calls_open;
  return result;
}

cl_int failure() {
  if (driver_calls_open > 0) return CL_SUCCESS;
  return lost_status != 0 ? lost_status.load() : opencl_calls.refuses() ? refusal_status.load() : 0;
}

template <class Make>
auto create(cl_int* status, const Make& make) -> decltype(make()) {
  if (const cl_int failed = failure()) {
    if (status != nullptr) *status = failed;
    return nullptr;
  }
  const auto object = make();
  if (object != nullptr) ++opencl_calls.held;
  return object;
}

template <class Enqueue>
cl_int command(const cl_event* event, bool uses_host, const Enqueue& enqueue) {
  if (const cl_int failed = failure()) return failed;
  if (event != nullptr) ++opencl_calls.held;
  if (uses_host) ++transfers_in_flight;
  return enqueue();
}

}  // namespace
}  // namespace weft::test

using namespace weft::test;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REAL(name, ...) call_driver(name, #name, __VA_ARGS__)
#define LATER(name, ...) [&] { return REAL(name, __VA_ARGS__); }
#define COUNTED(Kind, Handle)             \
  cl_int clRetain##Kind(Handle object) {  \
    ++opencl_calls.held;                  \
    return REAL(clRetain##Kind, object);  \
  }                                       \
  cl_int clRelease##Kind(Handle object) { \
    --opencl_calls.held;                  \
    return REAL(clRelease##Kind, object); \
  }
#define QUERY(name, Handle)                                                          \
  cl_int name(Handle object, cl_uint what, size_t room, void* value, size_t* size) { \
    return command(nullptr, false, LATER(name, object, what, room, value, size));    \
  }

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetEventProfilingInfo, cl_event)

cl_int clGetEventInfo(cl_event event, cl_uint what, size_t room, void* value, size_t* size) {
  const cl_int status =
      command(nullptr, false, LATER(clGetEventInfo, event, what, room, value, size));
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && terminated_status != 0) {
    *static_cast<cl_int*>(value) = terminated_status;
  }
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return create(status, LATER(clCreateContext, properties, count, devices, notify, data, status));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return create(status, LATER(clCreateCommandQueue, context, device, properties, status));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  return create(status, LATER(clCreateBuffer, context, flags, bytes, host, status));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* sizes, cl_int* status) {
  return create(status, LATER(clCreateProgramWithSource, context, count, texts, sizes, status));
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return create(status, LATER(clCreateKernel, program, name, status));
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return create(status, LATER(clCreateUserEvent, context, status));
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  return command(nullptr, false, LATER(clSetUserEventStatus, event, status));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (build_status != 0) return build_status;
  ++programs_built;
  return command(nullptr, false,
                 LATER(clBuildProgram, program, count, devices, options, notify, data));
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint what, size_t room,
                                void* value, size_t* size) {
  return command(nullptr, false,
                 LATER(clGetKernelWorkGroupInfo, kernel, device, what, room, value, size));
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return command(nullptr, false, LATER(clSetKernelArg, kernel, index, size, value));
}

#define EVENTS cl_uint waits, const cl_event *after, cl_event *event
#define ENQUEUE(uses_host, name, ...) \
  command(event, uses_host, LATER(name, __VA_ARGS__, waits, after, event))

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t bytes, const void* from, EVENTS) {
  return ENQUEUE(true, clEnqueueWriteBuffer, queue, to, blocks, offset, bytes, from);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t bytes, void* to, EVENTS) {
  return ENQUEUE(true, clEnqueueReadBuffer, queue, from, blocks, offset, bytes, to);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, EVENTS, cl_int* status) {
  void* host = nullptr;
  *status = command(event, true, [&] {
    host = REAL(clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, bytes, waits, after,
                event, status);
    return *status;
  });
  return host;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* host, EVENTS) {
  return ENQUEUE(true, clEnqueueUnmapMemObject, queue, buffer, host);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* first, const size_t* items, const size_t* group,
                              EVENTS) {
  return ENQUEUE(false, clEnqueueNDRangeKernel, queue, kernel, axes, first, items, group);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS) {
  return ENQUEUE(false, clEnqueueMarkerWithWaitList, queue);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, EVENTS) {
  return ENQUEUE(false, clEnqueueBarrierWithWaitList, queue);
}

cl_int clFlush(cl_command_queue queue) { return command(nullptr, false, LATER(clFlush, queue)); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return command(nullptr, false, LATER(clWaitForEvents, count, events));
}

// A lost device runs nothing any more, so the real one must come to rest too.
cl_int clFinish(cl_command_queue queue) {
  const cl_int failed = failure();
  if (failed != 0 && lost_status == 0) return failed;
  const cl_int status = REAL(clFinish, queue);
  transfers_in_flight = 0;
  return failed != 0 ? failed : status;
}
// NOLINTEND(bugprone-macro-parentheses)
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

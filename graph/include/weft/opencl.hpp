// OpenCL interop, by choice: native handles, your own kernels, and asynchronous runs.
#pragma once

#include <span>

#include <weft/opencl_handles.hpp>
#include <weft/opencl_kernel.hpp>
#include <weft/session.hpp>

#pragma GCC visibility push(default)
namespace weft::opencl {

/// Starts a run once the events in `after` are complete, and returns without waiting. The bound
/// memory must stay valid until the run ends; shape inputs are read at once. Runs of one plan whose
/// inputs and steps are all on the device queue up; any other run first waits for the one before,
/// and goes to a thread of its own.
/// @return an event that you release. It completes with the run, or gets a negative status if the
///   run failed; `Session::wait` then throws the cause.
/// @throws Error as `Session::run` does for its bindings, or if the context has no OpenCL device.
cl_event run_async(Session& session, Bindings inputs, Bindings outputs = {},
                   std::span<const cl_event> after = {});

}  // namespace weft::opencl
#pragma GCC visibility pop

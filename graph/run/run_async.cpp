#include <future>

#include <weft/opencl.hpp>

#include "graph/run/session_state.hpp"
#include "kernels_cl/runtime/api.hpp"

namespace weft::opencl {
namespace {

cl::Event enqueue_marker(Queue& queue) {
  cl::Event marker;
  check(clEnqueueMarkerWithWaitList(handle_of(queue), 0, nullptr, &marker()), "enqueue a marker");
  check(clFlush(handle_of(queue)), "flush its queue");
  return marker;
}

// Everything goes into the session's queue, behind a barrier.
cl::Event enqueue_run(SessionState& session, std::span<const cl_event> after) {
  Queue& queue = session.queue();
  if (!after.empty()) {
    check(clEnqueueBarrierWithWaitList(handle_of(queue), after.size(), after.data(), nullptr),
          "wait for the given events");
  }
  cl::Event done;
  try {
    session.current().enqueue(session.ports().addresses(), &queue, StepTimer(nullptr));
    done = enqueue_marker(queue);
  } catch (...) {
    // The caller gets no event, so nothing may still use its memory.
    queue.finish();
    throw;
  }
  session.leave_running([done] { check(done.wait(), "finish an asynchronous run"); }, true);
  return done;
}

// A thread waits for the events, runs, and completes a user event. It stays out of the session's
// queue, where the caller may already have put commands that wait for that event.
cl::Event run_on_thread(SessionState& session, std::span<const cl_event> after) {
  session.wait();
  cl_int status = CL_SUCCESS;
  cl::UserEvent done(cl::Context(context_of(session.device()), true), &status);
  check(status, "create an event");
  std::vector<cl::Event> events{enqueue_marker(session.queue())};
  for (cl_event event : after) events.emplace_back(event, true);

  const std::shared_future<void> result =
      std::async(std::launch::async, [&session, events, done]() mutable {
        try {
          for (const cl::Event& event : events) check(event.wait(), "wait for the given events");
          session.execute_aside();
        } catch (...) {
          done.setStatus(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
          throw;
        }
        done.setStatus(CL_COMPLETE);
      });
  session.leave_running([result] { result.get(); }, false);
  return done;
}

}  // namespace

cl_event run_async(Session& session, Bindings inputs, Bindings outputs,
                   std::span<const cl_event> after) {
  SessionState& state = SessionState::of(session);
  state.bind(inputs, outputs);
  const bool needs_host = !state.current().is_all_on_device() || state.ports().needs_staging();
  const cl::Event done = needs_host ? run_on_thread(state, after) : enqueue_run(state, after);
  clRetainEvent(done());
  return done();
}

}  // namespace weft::opencl

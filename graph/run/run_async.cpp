#include <future>

#include <weft/opencl.hpp>

#include "compute/threads/start.hpp"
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

// If the wait itself fails, the commands may still be running.
void wait_for(const cl::Event& done, Queue& queue) {
  const cl_int status = done.wait();
  if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    return queue.finish();
  }
  check(status, "finish an asynchronous run");
}

// Everything goes into the session's queue, behind a barrier.
cl::Event enqueue_run(SessionState& session, std::span<const cl_event> after) {
  Queue& queue = session.queue();
  const bool may_wait_for_caller = !after.empty() || session.is_running();
  if (!after.empty()) {
    check(clEnqueueBarrierWithWaitList(handle_of(queue), after.size(), after.data(), nullptr),
          "wait for the given events");
  }
  try {
    const DefaultFloatMode mode;
    session.current().enqueue(session.ports().addresses(), &queue, StepTimer(nullptr));
    cl::Event done = enqueue_marker(queue);
    session.leave_running([done, &queue] { wait_for(done, queue); }, SessionState::Run::QUEUED);
    return done;
  } catch (...) {
    // The caller gets no event to wait for, but may have yet to complete one that we would.
    session.leave_running([&queue] { queue.finish(); }, SessionState::Run::ABANDONED);
    if (!may_wait_for_caller) session.wait();
    throw;
  }
}

// The caller would wait for ever for an event that stays open.
cl_int complete(cl::UserEvent& event, cl_int result) {
  return insisting([&] { return event.setStatus(result); });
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

  auto run = [&session, events, done]() mutable {
    try {
      for (const cl::Event& event : events) check(event.wait(), "wait for the given events");
      session.execute_aside();
    } catch (...) {
      complete(done, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
      throw;
    }
    check(complete(done, CL_COMPLETE), "complete an event");
  };
  // Nothing may fail once the thread has started.
  const auto result = std::make_shared<std::future<void>>();
  std::function<void()> wait = [result] { result->get(); };
  *result = starting_threads([&] { return std::async(std::launch::async, std::move(run)); });
  session.leave_running(std::move(wait), SessionState::Run::ON_THREAD);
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

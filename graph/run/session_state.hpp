#pragma once

#include <functional>
#include <list>

#include "graph/run/executable.hpp"
#include "graph/run/ports.hpp"

namespace weft {

class SessionState {
 public:
  SessionState(const Model& model, std::unique_ptr<opencl::Queue> queue);
  ~SessionState();

  static SessionState& of(Session& session) { return *session.state_; }

  // Checks the bindings, and makes their plan the current one.
  void bind(Bindings inputs, Bindings outputs);
  // Runs what was bound, and waits.
  void execute();
  // The same in a second queue, which can time its commands. The first must be idle.
  void execute_aside(Profile* profile = nullptr);

  // Notes how to wait for a run that goes on in the background. If it is only `queued`, the next
  // run of the same plan need not wait.
  void leave_running(std::function<void()> wait, bool queued);
  void wait();

  Executable& current() { return plans_.front(); }
  Ports& ports() { return ports_; }
  TensorView output(std::string_view name);
  void finish_queue();
  // Made on first use; throws if the context has no device.
  opencl::Queue& queue();
  const opencl::Device& device() const;

 private:
  void switch_plan();
  void execute_in(opencl::Queue* queue, Profile* profile);

  std::shared_ptr<const ModelState> model_;
  std::unique_ptr<opencl::Queue> queue_;
  std::unique_ptr<opencl::Queue> second_queue_;
  Ports ports_;
  Arena arena_;
  std::list<Executable> plans_;  // The most recently used first.
  bool arena_is_current_ = false;
  bool has_results_ = false;
  std::function<void()> wait_for_run_;
  bool run_is_queued_ = false;
};

}  // namespace weft

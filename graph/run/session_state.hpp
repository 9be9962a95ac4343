#pragma once

#include <deque>
#include <functional>

#include "graph/run/plan_cache.hpp"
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

  enum class Run : std::uint8_t {
    QUEUED,     // All in the queue, so the next run of the same plan need not wait.
    ABANDONED,  // Likewise, but only in part: it has no results.
    ON_THREAD,
  };
  // Notes how to wait for a run that goes on in the background.
  void leave_running(std::function<void()> wait, Run run);
  bool is_running() const { return wait_for_run_ != nullptr; }
  void wait();

  // The plan for what was bound, up to any split.
  Executable& current() { return parts_.front().current(); }
  // As `Session::plan`.
  const Plan& plan();
  Ports& ports() { return ports_; }
  TensorView output(std::string_view name);
  void reset_states();
  void finish_queue();
  // Made on first use; throws if the context has no device.
  opencl::Queue& queue();
  const opencl::Device& device() const;

 private:
  void execute_parts(bool aside, const StepTimer& timer);
  void number_as_one_plan(Profile& profile);
  void run_part(Executable& part, std::span<const Buffer> ports, bool aside,
                const StepTimer& timer);
  std::span<const Buffer> ports_behind_splits();

  std::shared_ptr<const ModelState> model_;
  std::shared_ptr<const Network> network_;  // The model's.
  std::unique_ptr<opencl::Queue> queue_;
  std::unique_ptr<opencl::Queue> second_queue_;
  Ports ports_;
  States states_;
  std::deque<PlanCache> parts_;
  std::size_t splits_passed_ = 0;  // By the latest run.
  std::vector<Buffer> last_ports_;
  std::optional<Plan> joined_plan_;  // Of all its parts, once it has been asked for.
  bool has_results_ = false;
  std::function<void()> wait_for_run_;
  bool run_is_queued_ = false;
};

}  // namespace weft

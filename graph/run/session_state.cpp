#include "graph/run/session_state.hpp"

#include <algorithm>
#include <utility>

#include "compute/message.hpp"

namespace weft {
namespace {

constexpr std::size_t kMaxPlans = 8;

}  // namespace

SessionState::SessionState(const Model& model, std::unique_ptr<opencl::Queue> queue)
    : model_(ModelState::of(model)), queue_(std::move(queue)), ports_(*model_) {
  switch_plan();
}

SessionState::~SessionState() {
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the run's event has reported the failure.
  }
}

void SessionState::switch_plan() {
  arena_is_current_ = false;
  const auto known = std::ranges::find(plans_, ports_.request(), &Executable::request);
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
  } else {
    plans_.emplace_front(*model_, ports_.request());
    if (plans_.size() > kMaxPlans) plans_.pop_back();
  }
  current().move_into(arena_);
  arena_is_current_ = true;
}

void SessionState::bind(Bindings inputs, Bindings outputs) {
  if (!run_is_queued_) wait();
  ports_.read(inputs, outputs);
  if (!arena_is_current_ || current().request() != ports_.request()) {
    wait();
    switch_plan();
  }
  has_results_ = false;
  ports_.locate(current().outputs());
}

void SessionState::execute() { execute_in(current().device() ? &queue() : nullptr, nullptr); }

void SessionState::execute_aside(Profile* profile) {
  if (current().device() && !second_queue_) second_queue_ = device().make_queue(true);
  execute_in(second_queue_.get(), profile);
}

void SessionState::execute_in(opencl::Queue* queue, Profile* profile) {
  if (ports_.needs_staging()) ports_.stage_inputs();
  current().run(ports_.addresses(), queue, profile);
  has_results_ = true;
}

void SessionState::finish_queue() {
  if (queue_) queue_->finish();
}

void SessionState::leave_running(std::function<void()> wait, bool queued) {
  wait_for_run_ = std::move(wait);
  run_is_queued_ = queued;
  if (queued) has_results_ = true;
}

void SessionState::wait() {
  if (!wait_for_run_) return;
  run_is_queued_ = false;
  try {
    std::exchange(wait_for_run_, nullptr)();
  } catch (...) {
    has_results_ = false;
    throw;
  }
}

TensorView SessionState::output(std::string_view name) {
  wait();
  require(has_results_, "output \"{}\" has no value until a run has succeeded", name);
  return ports_.output(name);
}

const opencl::Device& SessionState::device() const {
  const opencl::Device* found = model_->context.opencl_device();
  if (found == nullptr) throw Error(model_->context.opencl_absence());
  return *found;
}

opencl::Queue& SessionState::queue() {
  if (!queue_) queue_ = device().make_queue();
  return *queue_;
}

}  // namespace weft

#include "graph/run/session_state.hpp"

#include <utility>

#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/run/append_plan.hpp"

namespace weft {

SessionState::SessionState(const Model& model, std::unique_ptr<opencl::Queue> queue)
    : model_(ModelState::of(model)),
      network_(model_, &model_->network),
      queue_(std::move(queue)),
      ports_(*model_),
      parts_(1) {
  parts_.front().select(*model_, network_, ports_.request());
}

SessionState::~SessionState() {
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the run's event has reported the failure.
  }
}

void SessionState::bind(Bindings inputs, Bindings outputs) {
  if (!run_is_queued_) wait();
  ports_.read(inputs, outputs);
  if (!parts_.front().is_current(*network_, ports_.request())) {
    wait();
    parts_.front().select(*model_, network_, ports_.request());
  }
  has_results_ = false;
  splits_passed_ = 0;
  joined_plan_.reset();
  ports_.locate_inputs();
  if (current().rest()) {
    ports_.copy_output_bindings();
  } else {
    ports_.locate_outputs(current().outputs());
  }
}

void SessionState::execute() { execute_parts(false, StepTimer(nullptr)); }

void SessionState::execute_aside(Profile* profile) {
  execute_parts(true, StepTimer(profile));
  if (profile != nullptr && splits_passed_ > 0) number_as_one_plan(*profile);
}

// Each part numbers its own steps.
void SessionState::number_as_one_plan(Profile& profile) {
  Plan joined = current().plan();
  std::vector<int> rows;
  std::size_t part = 0;
  for (Profile::Entry& entry : profile.entries) {
    for (int& source : entry.step.sources) source = part == 0 ? source : rows[source];
    if (entry.step.kind == PlanStep::Kind::SPLIT) {
      rows = append(joined, parts_[++part].current().plan());
    }
  }
}

void SessionState::execute_parts(bool aside, const StepTimer& timer) {
  const DefaultFloatMode mode;
  states_.begin_run(ports_.request());
  Executable* part = &current();
  for (std::span<const Buffer> inputs = ports_.inputs(); part->rest();) {
    run_part(*part, inputs, aside, timer);
    inputs = part->hand_over(inputs);
    if (parts_.size() == splits_passed_ + 1) parts_.emplace_back();
    PlanCache& next = parts_[splits_passed_ + 1];
    timer.time([&] { return part->plan().steps.back(); }, nullptr,
               [&] { next.select(*model_, part->rest(), part->request_for_rest()); });
    part = &next.current();
    ++splits_passed_;
  }
  if (splits_passed_ > 0) ports_.locate_outputs(part->outputs());
  if (ports_.needs_staging()) ports_.stage_inputs();
  run_part(*part, splits_passed_ > 0 ? ports_behind_splits() : ports_.addresses(), aside, timer);
  states_.end_run();
  has_results_ = true;
}

void SessionState::run_part(Executable& part, std::span<const Buffer> ports, bool aside,
                            const StepTimer& timer) {
  part.attach(states_);
  if (part.device() == nullptr) return part.run(ports, nullptr, timer);
  if (!aside) return part.run(ports, &queue(), timer);
  // A failure may leave the queue timing, and so takes it along.
  auto second = second_queue_ ? std::move(second_queue_) : device().make_queue(true);
  part.run(ports, second.get(), timer);
  second_queue_ = std::move(second);
}

// An input that overlaps an output has moved since the earlier parts handed it on.
std::span<const Buffer> SessionState::ports_behind_splits() {
  std::span<const Buffer> inputs = ports_.inputs();
  for (std::size_t i = 0; i < splits_passed_; ++i) inputs = parts_[i].current().hand_over(inputs);
  last_ports_.assign(inputs.begin(), inputs.end());
  last_ports_.insert(last_ports_.end(), ports_.outputs().begin(), ports_.outputs().end());
  return last_ports_;
}

const Plan& SessionState::plan() {
  if (!current().rest()) return current().plan();
  wait();
  if (!joined_plan_) {
    joined_plan_ = current().plan();
    for (std::size_t i = 1; i <= splits_passed_; ++i)
      append(*joined_plan_, parts_[i].current().plan());
  }
  return *joined_plan_;
}

void SessionState::reset_states() {
  wait();
  states_.reset();
}

void SessionState::finish_queue() {
  if (queue_) queue_->finish();
}

void SessionState::leave_running(std::function<void()> wait, Run run) {
  wait_for_run_ = std::move(wait);
  run_is_queued_ = run != Run::ON_THREAD;
  if (run == Run::QUEUED) has_results_ = true;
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

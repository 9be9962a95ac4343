#pragma once

#include <array>

#include "graph/model_state.hpp"
#include "graph/plan/request.hpp"
#include "graph/run/arena.hpp"
#include "graph/run/states.hpp"
#include "graph/run/step_timer.hpp"
#include "graph/stow.hpp"

namespace weft {

// A model, or its part up to a split, planned for one request and ready to run.
class Executable {
 public:
  Executable(const ModelState& model, const std::shared_ptr<const Network>& network,
             Request request);

  bool is_for(const Network& network, const Request& request) const {
    return network_.lock().get() == &network && request_ == request;
  }
  // Whether it lies behind the split of a plan that has gone, and so can never run again.
  bool is_orphaned() const { return network_.expired(); }
  // Those that layers have brought in. Holding them keeps their packed forms for other plans.
  const std::vector<SharedConstant>& layer_constants() const { return schedule_.layer_constants; }
  // Its steps are stowed until the first call.
  const Plan& plan();
  const std::vector<TensorInfo>& outputs() const { return schedule_.outputs; }
  // Null if nothing of the plan touches a device.
  const opencl::Device* device() const { return device_; }
  // Whether `enqueue` neither waits nor reads host memory.
  bool is_all_on_device() const { return all_on_device_; }

  // Needed before a run, if another plan has used the arena since.
  void move_into(Arena& arena);
  // Needed before a run, unless it is all on the device.
  void attach(States& states);

  // `ports` are the addresses of the inputs, then of the outputs unless the plan is split. `queue`
  // may be null if `device` is. `run` waits for the queue, even when it throws.
  void run(std::span<const Buffer> ports, opencl::Queue* queue, const StepTimer& timer);
  void enqueue(std::span<const Buffer> ports, opencl::Queue* queue, const StepTimer& timer);

  // The network behind the split, or null.
  const std::shared_ptr<const Network>& rest() const { return schedule_.rest; }
  // After a run with these `ports`: the addresses of the rest's inputs, and what to plan it for.
  std::span<const Buffer> hand_over(std::span<const Buffer> ports);
  const Request& request_for_rest() const { return request_for_rest_; }

 private:
  void prepare_hand_over();
  Buffer address_of(const Location& at, std::span<const Buffer> ports) const;
  void run_step(Step& step, std::span<const Buffer> ports, opencl::Queue* queue);
  void finish(opencl::Queue* queue);

  std::weak_ptr<const Network> network_;
  Request request_;
  IThreadPool& threads_;
  Schedule schedule_;
  std::shared_ptr<const Stowage> stowed_steps_;
  const opencl::Device* device_ = nullptr;
  bool all_on_device_ = false;
  ArenaSizes arena_sizes_;
  std::vector<SharedMemory*> shared_;
  std::vector<StateFunction*> stateful_;
  std::vector<std::array<Buffer, 2>> addresses_;  // By block and `Space`.
  std::vector<Buffer> arguments_;                 // Of the step that is running.
  Request request_for_rest_;
  std::vector<Buffer> handed_over_;
};

}  // namespace weft

#pragma once

#include <array>

#include <weft/profile.hpp>

#include "graph/model_state.hpp"
#include "graph/plan/request.hpp"
#include "graph/run/arena.hpp"

namespace weft {

// A model, planned for one request and ready to run.
class Executable {
 public:
  Executable(const ModelState& model, Request request);

  const Request& request() const { return request_; }
  const Plan& plan() const { return schedule_.plan; }
  const std::vector<TensorInfo>& outputs() const { return schedule_.outputs; }
  // Null if nothing of the plan touches a device.
  const opencl::Device* device() const { return device_; }
  // Whether `enqueue` neither waits nor reads host memory.
  bool is_all_on_device() const { return all_on_device_; }

  // Needed before a run, if another plan has used the arena since.
  void move_into(Arena& arena);

  // `ports` are the addresses of the inputs, then of the outputs. `queue` may be null if `device`
  // is. `run` waits for the queue, even when it throws.
  void run(std::span<const Buffer> ports, opencl::Queue* queue, Profile* profile = nullptr);
  void enqueue(std::span<const Buffer> ports, opencl::Queue* queue, Profile* profile = nullptr);

 private:
  Buffer address_of(const Location& at, std::span<const Buffer> ports) const;
  void run_step(Step& step, std::span<const Buffer> ports, opencl::Queue* queue);
  void finish(opencl::Queue* queue);

  Request request_;
  IThreadPool& threads_;
  Schedule schedule_;
  const opencl::Device* device_ = nullptr;
  bool all_on_device_ = false;
  ArenaSizes arena_sizes_;
  std::vector<SharedMemory*> shared_;
  std::vector<std::array<Buffer, 2>> addresses_;  // By block and `Space`.
  std::vector<Buffer> arguments_;                 // Of the step that is running.
};

}  // namespace weft

#include <mutex>

#include <weft/error.hpp>
#include <weft/graph_context.hpp>

#include "compute/faults.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/gpu_drivers.hpp"

namespace weft {
namespace {

// The threads of a caller's pool may have any floating-point mode.
class LentPool final : public IThreadPool {
 public:
  explicit LentPool(std::shared_ptr<IThreadPool> pool) : pool_(std::move(pool)) {}

  int threads() const override { return pool_->threads(); }
  void parallel_for(std::int64_t count, Task task) override {
    pool_->parallel_for(count, [task](std::int64_t index, int thread) {
      const DefaultFloatMode mode;
      task(index, thread);
    });
  }

 private:
  std::shared_ptr<IThreadPool> pool_;
};

}  // namespace

struct GraphContext::State {
  explicit State(const ContextOptions& options)
      : target(options.target),
        threads(options.thread_pool ? std::make_shared<LentPool>(options.thread_pool)
                                    : make_thread_pool(options.threads, options.cores)),
        cpu(options.isa ? cpu::Device(*options.isa) : cpu::Device()),
        is_device_chosen(options.opencl_device || !options.device.empty()),
        opencl(options.opencl_device) {
    cpu.packing_threads = threads;
    if (!opencl && !options.device.empty()) opencl = opencl::open_device(options.device);
  }

  // After a fault, the next call tries again.
  const State& with_opencl_tried() {
    const std::scoped_lock lock(opening);
    try {
      if (!opencl && opencl_absence.empty()) opencl = opencl::open_device();
    } catch (const Error& error) {
      pass_on_fault(error);
      opencl_absence = error.what();
    }
    return *this;
  }

  TargetHint target;
  std::shared_ptr<IThreadPool> threads;
  cpu::Device cpu;
  bool is_device_chosen;
  std::mutex opening;
  std::shared_ptr<const opencl::Device> opencl;
  std::string opencl_absence;
};

GraphContext::GraphContext(const ContextOptions& options)
    : state_(std::make_shared<State>(options)) {}

TargetHint GraphContext::default_target() const { return state_->target; }

IThreadPool& GraphContext::thread_pool() const { return *state_->threads; }

const cpu::Device& GraphContext::cpu_device() const { return state_->cpu; }

const opencl::Device* GraphContext::opencl_device() const {
  return state_->with_opencl_tried().opencl.get();
}

const opencl::Device* GraphContext::opencl_accelerator() const {
  if (!state_->is_device_chosen && !may_have_gpu_driver()) return nullptr;
  try {
    const opencl::Device* device = opencl_device();
    return device != nullptr && !device->info().is_cpu ? device : nullptr;
  } catch (const Error&) {
    return nullptr;  // Nobody has asked for this device, which is full or lost.
  }
}

const std::string& GraphContext::opencl_absence() const {
  return state_->with_opencl_tried().opencl_absence;
}

}  // namespace weft

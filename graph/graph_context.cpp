#include <mutex>

#include <weft/error.hpp>
#include <weft/graph_context.hpp>

#include "graph/gpu_drivers.hpp"

namespace weft {

struct GraphContext::State {
  explicit State(const ContextOptions& options)
      : target(options.target),
        threads(options.thread_pool ? options.thread_pool
                                    : make_thread_pool(options.threads, options.cores)),
        cpu(options.isa ? cpu::Device(*options.isa) : cpu::Device()),
        is_device_chosen(options.opencl_device || !options.device.empty()),
        opencl(options.opencl_device) {
    cpu.packing_threads = threads;
    if (!opencl && !options.device.empty()) opencl = opencl::open_device(options.device);
  }

  const State& with_opencl_tried() {
    std::call_once(opencl_tried, [this] {
      try {
        if (!opencl) opencl = opencl::open_device();
      } catch (const Error& error) {
        opencl_absence = error.what();
      }
    });
    return *this;
  }

  TargetHint target;
  std::shared_ptr<IThreadPool> threads;
  cpu::Device cpu;
  bool is_device_chosen;
  std::once_flag opencl_tried;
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
  const opencl::Device* device = opencl_device();
  return device != nullptr && !device->info().is_cpu ? device : nullptr;
}

const std::string& GraphContext::opencl_absence() const {
  return state_->with_opencl_tried().opencl_absence;
}

}  // namespace weft

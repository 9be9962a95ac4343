#include "graph/run/executable.hpp"

#include <algorithm>

#include "graph/plan/make_schedule.hpp"
#include "graph/run/step_timer.hpp"

namespace weft {
Executable::Executable(const ModelState& model, Request request)
    : request_(std::move(request)),
      threads_(model.context.thread_pool()),
      schedule_(make_schedule(model, request_)),
      addresses_(schedule_.blocks.size()) {
  Plan& plan = schedule_.plan;
  if (!plan.opencl_device.empty()) device_ = model.context.opencl_device();
  arena_sizes_ = plan_memory(schedule_, device_ ? device_->info().max_allocation : 0);

  plan.weight_bytes = model.packed_bytes();
  plan.host_bytes = arena_sizes_.host;
  for (const std::size_t chunk : arena_sizes_.device_chunks) plan.device_bytes += chunk;
  for (const Block& block : schedule_.blocks) {
    if (!block.shared) continue;
    shared_.push_back(block.shared.get());
    plan.host_bytes += block.bytes;
  }
  all_on_device_ = shared_.empty() && arena_sizes_.host == 0;
  for (const Step& step : schedule_.steps) {
    all_on_device_ =
        all_on_device_ && step.kind != Step::Kind::HOST && step.kind != Step::Kind::TO_DEVICE;
    arguments_.resize(std::max(arguments_.size(), step.inputs.size() + step.outputs.size()));
  }
}

void Executable::move_into(Arena& arena) {
  arena.reserve(arena_sizes_, device_);
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    const Block& block = schedule_.blocks[i];
    if (block.shared) {
      addresses_[i] = {block.shared->host_address(), block.shared->device_address()};
    } else {
      addresses_[i].fill(block.kind == Block::Kind::ARENA ? arena.address_of(block)
                                                          : block.address);
    }
  }
}

Buffer Executable::address_of(const Location& at, std::span<const Buffer> ports) const {
  if (at.block == Location::kNowhere) return {};
  if (at.block < std::ssize(ports)) return ports[at.block] + at.offset;
  return addresses_[at.block][static_cast<std::size_t>(at.space)] + at.offset;
}

void Executable::run_step(Step& step, std::span<const Buffer> ports, opencl::Queue* queue) {
  auto next = arguments_.begin();
  for (const Location& at : step.inputs) *next++ = address_of(at, ports);
  const auto outputs = next;
  for (const Location& at : step.outputs) *next++ = address_of(at, ports);
  step.function->run({{arguments_.begin(), outputs},
                      {outputs, next},
                      address_of(step.scratch, ports),
                      &threads_,
                      queue});
}

void Executable::enqueue(std::span<const Buffer> ports, opencl::Queue* queue, Profile* profile) {
  for (SharedMemory* memory : shared_) memory->begin_run(*queue);
  // A host step waits only for transfers, which may still use its memory; kernels run beside it. An
  // upload waits for downloads, because NVIDIA's driver reads its source as soon as it is enqueued.
  bool uploading = !shared_.empty();
  bool downloading = false;
  StepTimer timer(profile);
  for (Step& step : schedule_.steps) {
    const bool on_host = step.kind == Step::Kind::HOST;
    const bool uploads = step.kind == Step::Kind::TO_DEVICE;
    if (on_host ? uploading || downloading : uploads && downloading) {
      queue->finish();
      uploading = downloading = false;
    }
    uploading = uploading || uploads;
    downloading = downloading || step.kind == Step::Kind::TO_HOST;
    timer.time(schedule_.plan.steps[step.row], on_host ? nullptr : queue,
               [&] { run_step(step, ports, queue); });
  }
}

void Executable::finish(opencl::Queue* queue) {
  if (device_ == nullptr) return;
  for (SharedMemory* memory : shared_) memory->unmap(*queue);
  queue->finish();
}

void Executable::run(std::span<const Buffer> ports, opencl::Queue* queue, Profile* profile) {
  try {
    enqueue(ports, queue, profile);
  } catch (...) {
    finish(queue);
    throw;
  }
  finish(queue);
}

}  // namespace weft

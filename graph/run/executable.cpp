#include "graph/run/executable.hpp"

#include <algorithm>
#include <cstring>

#include "graph/plan/make_schedule.hpp"

namespace weft {
namespace {

// Before the arena and the outputs are allocated.
void require_room_for_plan(const Schedule& schedule, const Limits& limits) {
  Budget budget{limits};
  const BudgetScope scope(budget);
  const Plan& plan = schedule.plan;
  std::uint64_t bytes = std::uint64_t{plan.weight_bytes} + plan.host_bytes + plan.device_bytes;
  if (!schedule.rest) {
    for (const TensorInfo& output : schedule.outputs) bytes += output.bytes();
  }
  require_room_for(bytes);
}

}  // namespace

Executable::Executable(const ModelState& model, const std::shared_ptr<const Network>& network,
                       Request request)
    : network_(network),
      request_(std::move(request)),
      threads_(model.context.thread_pool()),
      schedule_(make_schedule(model, *network, request_)),
      addresses_(schedule_.blocks.size()) {
  Plan& plan = schedule_.plan;
  if (!plan.opencl_device.empty()) device_ = model.context.opencl_device();
  arena_sizes_ =
      plan_memory(schedule_, device_ ? device_->info().max_allocation : 0, threads_.threads());

  plan.weight_bytes = model.packed_bytes();
  plan.host_bytes = arena_sizes_.host;
  for (const std::size_t chunk : arena_sizes_.device_chunks) plan.device_bytes += chunk;
  for (const Block& block : schedule_.blocks) {
    if (!block.shared) continue;
    shared_.push_back(block.shared.get());
    plan.host_bytes += block.bytes;
  }
  require_room_for_plan(schedule_, model.limits);
  all_on_device_ = shared_.empty() && arena_sizes_.host == 0 && !rest();
  for (const Step& step : schedule_.steps) {
    all_on_device_ =
        all_on_device_ && step.kind != Step::Kind::HOST && step.kind != Step::Kind::TO_DEVICE;
    arguments_.resize(std::max(arguments_.size(), step.inputs.size() + step.outputs.size()));
    if (auto* found = dynamic_cast<StateFunction*>(step.function.get())) stateful_.push_back(found);
  }
  if (rest()) prepare_hand_over();
  stowed_steps_ = stow_steps(std::move(schedule_.rows));
}

const Plan& Executable::plan() {
  if (stowed_steps_) schedule_.plan.steps = unstowed_steps(*stowed_steps_);
  stowed_steps_.reset();
  return schedule_.plan;
}

void Executable::prepare_hand_over() {
  request_for_rest_.outputs = request_.outputs;
  request_for_rest_.inputs.reserve(outputs().size());
  for (std::size_t i = 0; i < outputs().size(); ++i) {
    const TensorInfo& info = outputs()[i];
    Endpoint endpoint{info.shape, info.strides, schedule_.handed_over[i].space == Space::DEVICE};
    if (rest()->inputs[i].shapes_the_plan) endpoint.values.resize(info.bytes());
    request_for_rest_.inputs.push_back(std::move(endpoint));
  }
  handed_over_.resize(outputs().size());
}

std::span<const Buffer> Executable::hand_over(std::span<const Buffer> ports) {
  for (std::size_t i = 0; i < handed_over_.size(); ++i) {
    handed_over_[i] = address_of(schedule_.handed_over[i], ports);
    std::vector<std::byte>& values = request_for_rest_.inputs[i].values;
    if (!values.empty()) std::memcpy(values.data(), handed_over_[i].as<void>(), values.size());
  }
  return handed_over_;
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

void Executable::attach(States& states) {
  for (StateFunction* function : stateful_) function->states = &states;
}

Buffer Executable::address_of(const Location& at, std::span<const Buffer> ports) const {
  if (at.block == Location::kNowhere) return {};
  const Buffer start = at.block < std::ssize(ports)
                           ? ports[at.block]
                           : addresses_[at.block][static_cast<std::size_t>(at.space)];
  // An empty tensor may have no address, but kernels add offsets to it before they find it empty.
  alignas(HostMemory::kAlignment) static constexpr std::byte kEmpty{};
  if (start.base == nullptr && at.space == Space::HOST) return {const_cast<std::byte*>(&kEmpty)};
  return start + at.offset;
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

void Executable::enqueue(std::span<const Buffer> ports, opencl::Queue* queue,
                         const StepTimer& timer) {
  for (SharedMemory* memory : shared_) memory->begin_run(*queue);
  // A host step waits only for transfers, which may still use its memory; kernels run beside it. An
  // upload waits for downloads, because NVIDIA's driver reads its source as soon as it is enqueued.
  bool uploading = !shared_.empty();
  bool downloading = false;
  for (Step& step : schedule_.steps) {
    const bool on_host = step.kind == Step::Kind::HOST;
    const bool uploads = step.kind == Step::Kind::TO_DEVICE;
    if (on_host ? uploading || downloading : uploads && downloading) {
      queue->finish();
      uploading = downloading = false;
    }
    uploading = uploading || uploads;
    downloading = downloading || step.kind == Step::Kind::TO_HOST;
    timer.time([&] { return plan().steps[step.row]; }, on_host ? nullptr : queue,
               [&] { run_step(step, ports, queue); });
  }
}

void Executable::finish(opencl::Queue* queue) {
  if (device_ == nullptr) return;
  try {
    for (SharedMemory* memory : shared_) memory->unmap(*queue);
  } catch (...) {
    queue->finish();
    throw;
  }
  queue->finish();
}

void Executable::run(std::span<const Buffer> ports, opencl::Queue* queue, const StepTimer& timer) {
  try {
    enqueue(ports, queue, timer);
  } catch (...) {
    finish(queue);
    throw;
  }
  finish(queue);
}

}  // namespace weft

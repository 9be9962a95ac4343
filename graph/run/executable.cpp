#include "graph/run/executable.hpp"

#include <algorithm>

#include "graph/passes/fuse.hpp"
#include "graph/passes/infer_shapes.hpp"
#include "graph/passes/place.hpp"
#include "graph/passes/specialize.hpp"
#include "graph/passes/tap.hpp"
#include "graph/plan/lower.hpp"
#include "graph/run/step_timer.hpp"

namespace weft {
namespace {

void set_inputs(Network& network, const Request& request) {
  std::vector<Shape> shapes;
  shapes.reserve(request.inputs.size());
  for (const Endpoint& input : request.inputs) shapes.push_back(input.shape);
  check_input_shapes(network.inputs, shapes);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const InputRecord& input = network.inputs[i];
    const TensorInfo info(input.port.info.type, shapes[i], input.port.info.quantization);
    Operand& value = network.values[input.value];
    value = info;
    if (input.shapes_the_plan) {
      value.constant = std::make_shared<const Constant>(
          Tensor::copy_of({request.inputs[i].values.data(), info}));
    }
  }
}

std::vector<ValueId> values_on_device(const Network& network, const Request& request) {
  std::vector<ValueId> values;
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    if (request.inputs[i].on_device) values.push_back(network.inputs[i].value);
  }
  for (std::size_t i = 0; i < request.outputs.size(); ++i) {
    if (request.outputs[i].on_device) values.push_back(network.outputs[i].value);
  }
  return values;
}

// The passes that depend on the request.
Schedule make_schedule(const ModelState& model, const Request& request) {
  Network network = model.network;
  set_inputs(network, request);
  specialize(network);
  place(network, model.context, model.options.strict, values_on_device(network, request));
  if (model.options.fuse) {
    fuse_chains(network, model.context);
    fuse_epilogues(network, model.context);
  }
  if (model.tap_after_fusion) tap_every_node(network, model.tap_after_fusion);
  return lower(network, request, model.context);
}

}  // namespace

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
    all_on_device_ = all_on_device_ && step.kind != Step::Kind::HOST;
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
  // A host step waits only for transfers, which may still use its memory; kernels run beside it.
  bool transferring = !shared_.empty();
  StepTimer timer(profile);
  for (Step& step : schedule_.steps) {
    const bool on_host = step.kind == Step::Kind::HOST;
    if (on_host && transferring) queue->finish();
    transferring = step.kind == Step::Kind::TRANSFER || (transferring && !on_host);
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

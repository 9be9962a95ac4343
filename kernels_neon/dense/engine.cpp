#include "kernels_neon/dense/engine.hpp"

#include <algorithm>
#include <utility>

#include "compute/dense/epilogue.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/packed_weights.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// A few microseconds of work, against the microsecond that handing it to a thread takes.
constexpr double kOperationsPerTask = 2e5;
constexpr std::int64_t kTasksPerThread = 32;

constexpr std::int64_t kAlignment = HostMemory::kAlignment;

// Scratch holds the packed weights if they arrive at run time, and then a part per thread: the
// number of the block that it has loaded, on a line of its own, and that block.
class DenseFunction final : public IBandedFunction {
 public:
  DenseFunction(std::unique_ptr<const IEngine> engine, const Epilogue& epilogue,
                const Signature& signature, double operations, const Device& device)
      : engine_(std::move(engine)),
        weights_(*engine_, signature.inputs[1], device),
        grid_(engine_->grid()),
        tasks_(static_cast<std::int64_t>(operations / kOperationsPerTask) + 1),
        has_bias_(has_bias(epilogue, signature.inputs.size())),
        has_residual_(epilogue.residual),
        bounds_(as_clamp(epilogue.activation).value_or(*as_clamp({}))) {
    if (!as_clamp(epilogue.activation)) activation_.emplace(epilogue.activation, device.isa);
  }

  std::size_t scratch_bytes(int threads) const override {
    return weights_.scratch_bytes() + threads * thread_bytes();
  }

  void run(const Invocation& call) override {
    const DenseTensors tensors = tensors_of(call);
    const int threads = thread_count(call);
    for (int thread = 0; thread < threads; ++thread) *part_of(call, thread).as<std::int64_t>() = -1;
    const std::int64_t cells = grid_.blocks * grid_.panels;
    const std::int64_t tasks =
        threads == 1 ? 1 : std::min({cells, tasks_, threads * kTasksPerThread});
    parallel_for(call, tasks, [&](std::int64_t task, int thread) {
      compute(piece_of(cells, tasks, task), tensors, part_of(call, thread));
    });
  }

  std::vector<Reach> bands() const override {
    if (weights_.scratch_bytes() > 0 || !engine_->reach(0)) return {};
    std::vector<Reach> reaches(grid_.blocks);
    for (std::int64_t block = 0; block < grid_.blocks; ++block)
      reaches[block] = engine_->reach(block).value_or(Reach{});
    return reaches;
  }

  void run_band(std::int64_t band, const Invocation& call) const override {
    *part_of(call, 0).as<std::int64_t>() = -1;
    compute({band * grid_.panels, (band + 1) * grid_.panels}, tensors_of(call), part_of(call, 0));
  }

 private:
  DenseTensors tensors_of(const Invocation& call) const {
    return {call.inputs[0].as<float>(),
            weights_.for_run(call.inputs[1], call.scratch, call.threads), destination(call),
            activation_ ? &*activation_ : nullptr};
  }

  Destination destination(const Invocation& call) const {
    return {.data = call.outputs[0].as<float>(),
            .stride = 0,
            .bias = has_bias_ ? call.inputs[2].as<float>() : nullptr,
            .residual = has_residual_ ? call.inputs.back().as<float>() : nullptr,
            .low = bounds_.low,
            .high = bounds_.high};
  }

  void compute(Range cells, const DenseTensors& tensors, Buffer part) const {
    std::int64_t& loaded = *part.as<std::int64_t>();
    auto* const scratch = (part + kAlignment).as<std::byte>();
    for (std::int64_t cell = cells.begin; cell < cells.end; ++cell) {
      const std::int64_t block = cell / grid_.panels;
      if (std::exchange(loaded, block) != block) engine_->load(block, tensors, scratch);
      engine_->compute(block, cell % grid_.panels, tensors, scratch);
    }
  }

  std::int64_t thread_bytes() const { return kAlignment + round_up(grid_.block_bytes, kAlignment); }
  Buffer part_of(const Invocation& call, int thread) const {
    return call.scratch + (weights_.scratch_bytes() + thread * thread_bytes());
  }

  std::unique_ptr<const IEngine> engine_;
  PackedWeights weights_;
  Grid grid_;
  std::int64_t tasks_;
  bool has_bias_;
  bool has_residual_;
  Bounds bounds_;
  std::optional<Activation> activation_;
};

class NothingToDo final : public IFunction {
 public:
  void run(const Invocation& /*call*/) override {}
};

}  // namespace

Selection select_engine(std::string kernel, Signature signature, const Epilogue& epilogue,
                        double operations, const Device& device, const EngineMaker& make_engine) {
  Operand& weights = signature.inputs[1];
  const Strides read_as = weights.strides;
  weights.packed = weights.constant != nullptr;
  if (weights.packed) weights.lay_out_as(weights.constant->info());
  if (has_bias(epilogue, signature.inputs.size())) signature.inputs[2].strides = {1};
  return {.kernel = std::move(kernel),
          .signature = std::move(signature),
          .make = [=](Signature accepted) -> std::unique_ptr<IFunction> {
            if (accepted.outputs[0].count() == 0) return std::make_unique<NothingToDo>();
            accepted.inputs[1].strides = read_as;
            return std::make_unique<DenseFunction>(make_engine(accepted), epilogue, accepted,
                                                   operations, device);
          }};
}

std::string dense_refusal(const Signature& signature) {
  const DataType type = signature.inputs[0].type;
  if (type == DataType::F32) return {};
  return message("the input is {}; the CPU's dense kernels take f32, f16 or bf16", type);
}

std::optional<std::int64_t> flat_stride(const TensorInfo& tensor, const Dims& axes) {
  std::int64_t stride = 1;
  std::int64_t span = 1;
  for (int position = axes.rank() - 1; position >= 0; --position) {
    const std::int64_t axis = axes[position];
    if (tensor.shape[axis] <= 1) continue;
    if (span == 1) stride = tensor.strides[axis];
    if (tensor.strides[axis] != stride * span) return std::nullopt;
    span *= tensor.shape[axis];
  }
  return stride;
}

}  // namespace weft::cpu

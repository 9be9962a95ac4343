// The function that runs an engine. Its `Ending` holds the operator's epilogue, and gives the
// `destination` and the `activation` of each run.
#pragma once

#include <algorithm>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/dense/packed_weights.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {

// Scratch holds the packed weights if they arrive at run time, and then a part per thread: the
// number of the block that it has loaded, on a line of its own, and that block.
template <class Ending, class T = typename Ending::Element>
class DenseFunction final : public IBandedFunction {
 public:
  DenseFunction(std::unique_ptr<const IEngineOf<T>> engine, Ending ending,
                const Signature& signature, double operations, const Device& device)
      : engine_(std::move(engine)),
        weights_(*engine_, signature.inputs[1], device),
        grid_(engine_->grid()),
        operations_(operations),
        ending_(std::move(ending)) {}

  std::size_t scratch_bytes(int threads) const override {
    return addressable(weights_.scratch_bytes() + threads * thread_bytes());
  }

  void run(const Invocation& call) override {
    DenseTensorsOf<T> tensors = tensors_of(call);
    const int threads = thread_count(call);
    if (threads == 1 || operations_ < kOperationsPerThread) {
      tensors.last_block = grid_.blocks - 1;
      return compute_alone({0, grid_.blocks}, tensors, call.scratch);
    }
    const std::int64_t groups = groups_for(threads);
    const std::int64_t cells = grid_.blocks * groups;
    const std::int64_t tasks = std::min(cells, tasks_for(threads));
    // Short steps have no time for this thread to write into the others' scratch.
    const bool keeps_blocks = tasks > threads;
    for (int thread = 0; keeps_blocks && thread < threads; ++thread)
      block_in(part_of(call.scratch, thread)) = -1;
    parallel_for(call, tasks, [=, this, scratch = call.scratch](std::int64_t task, int thread) {
      const Range range = piece_of(cells, tasks, task);
      DenseTensorsOf<T> own = tensors;
      if (!keeps_blocks) block_in(part_of(scratch, thread)) = -1;
      if (!keeps_blocks || (task + 1) * threads % tasks == 0)
        own.last_block = (range.end - 1) / groups;
      compute(range, groups, own, part_of(scratch, thread));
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
    compute_alone({band, band + 1}, tensors_of(call), call.scratch);
  }

 private:
  // A few microseconds of work, against the microsecond that handing it to a thread takes.
  static constexpr double kOperationsPerThread = 2e5;
  // A thread that takes over another's task must fetch its data, and later give it back.
  static constexpr double kOperationsPerSpareTask = 2e7;
  static constexpr std::int64_t kTasksPerThread = 32;
  static constexpr std::int64_t kEvenCellsPerThread = 12;

  static constexpr std::int64_t kAlignment = HostMemory::kAlignment;

  DenseTensorsOf<T> tensors_of(const Invocation& call) const {
    DenseTensorsOf<T> tensors{call.inputs[0].as<T>(),
                              weights_.for_run(call.inputs[1], call.scratch, call.threads),
                              ending_.destination(call), ending_.activation()};
    if constexpr (!kIsCode<T>) ending_.add_fusion(call, tensors);
    return tensors;
  }

  std::int64_t tasks_for(int threads) const {
    const auto wanted = static_cast<std::int64_t>(operations_ / kOperationsPerThread) + 1;
    if (wanted < threads) return wanted;
    const auto spare = static_cast<std::int64_t>(operations_ / kOperationsPerSpareTask) / threads;
    return threads * std::min(spare + 1, kTasksPerThread);
  }

  // How many groups a block's panels are computed in: as few as give the threads equal shares.
  std::int64_t groups_for(int threads) const {
    std::int64_t groups = ceil_div(grid_.panels, grid_.most_together);
    const auto is_uneven = [&](std::int64_t cells) {
      return cells % threads != 0 && cells < kEvenCellsPerThread * threads;
    };
    while (groups < grid_.panels && is_uneven(grid_.blocks * groups)) ++groups;
    return groups;
  }

  // Without the sharing out, which would take a tenth of a small layer's time.
  void compute_alone(Range blocks, const DenseTensorsOf<T>& tensors, Buffer all_scratch) const {
    auto* const scratch = (part_of(all_scratch, 0) + kAlignment).template as<std::byte>();
    for (std::int64_t block = blocks.begin; block < blocks.end; ++block) {
      engine_->load(block, tensors, scratch);
      if (grid_.panels <= grid_.most_together) {
        engine_->compute_together(block, {0, grid_.panels}, tensors, scratch);
        continue;
      }
      const std::int64_t groups = groups_for(1);
      for (std::int64_t group = 0; group < groups; ++group)
        engine_->compute_together(block, piece_of(grid_.panels, groups, group), tensors, scratch);
    }
  }

  void compute(Range cells, std::int64_t groups, const DenseTensorsOf<T>& tensors,
               Buffer part) const {
    std::int64_t& loaded = block_in(part);
    auto* const scratch = (part + kAlignment).as<std::byte>();
    for (std::int64_t cell = cells.begin; cell < cells.end; ++cell) {
      const std::int64_t block = cell / groups;
      if (std::exchange(loaded, block) != block) engine_->load(block, tensors, scratch);
      engine_->compute_together(block, piece_of(grid_.panels, groups, cell % groups), tensors,
                                scratch);
    }
  }

  static std::int64_t& block_in(Buffer part) { return *part.as<std::int64_t>(); }
  std::int64_t thread_bytes() const { return kAlignment + round_up(grid_.block_bytes, kAlignment); }
  Buffer part_of(Buffer scratch, int thread) const {
    return scratch + (weights_.scratch_bytes() + thread * thread_bytes());
  }

  std::unique_ptr<const IEngineOf<T>> engine_;
  PackedWeights<T> weights_;
  Grid grid_;
  double operations_;
  Ending ending_;
};

class NothingToDo final : public IFunction {
 public:
  void run(const Invocation& /*call*/) override {}
};

template <class Ending, class Epilogue>
// NOLINTNEXTLINE(performance-unnecessary-value-param): `kernel` is moved.
Selection select_dense_function(std::string kernel, Signature signature, const Epilogue& epilogue,
                                double operations, const Device& device,
                                const EngineMaker<typename Ending::Element>& make_engine) {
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
            return std::make_unique<DenseFunction<Ending>>(make_engine(accepted),
                                                           Ending(epilogue, accepted, device),
                                                           accepted, operations, device);
          }};
}

}  // namespace weft::cpu

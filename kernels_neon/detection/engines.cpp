// The operators, and the three engines that only share out work.
#include "kernels_neon/detection/engines.hpp"

#include "compute/addressable.hpp"
#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

using namespace detection;

// About ten microseconds of work on Zen 4, to outweigh waking a thread.
constexpr std::int64_t kBoxesPerTask = 8192;
constexpr std::int64_t kKeysPerTask = 32768;

class GridFunction final : public IFunction {
 public:
  GridFunction(const Grid& grid, Isa isa)
      : plan_(grid.plan),
        cells_(grid.cells),
        cells_are_input_(cells_.empty()),
        boxes_(kernels<BoxKernels>(isa)),
        conversion_(kernels<ConversionKernels>(isa)) {
    cells_.resize(4 * static_cast<std::size_t>(plan_.per_cell));
  }

  void run(const Invocation& call) override {
    if (cells_are_input_) {
      conversion_.widen(plan_.cells, call.inputs[0].as<void>(), 0, std::ssize(cells_),
                        cells_.data());
    }
    const std::int64_t per_row = std::int64_t{plan_.columns} * plan_.per_cell;
    parallel_ranges(call, plan_.rows, 1 + kBoxesPerTask / (per_row + 1), [&](Range rows, int) {
      boxes_.grid(plan_, cells_.data(), call.outputs[0].as<float>(), rows);
    });
  }

 private:
  GridPlan plan_;
  std::vector<float> cells_;
  bool cells_are_input_;
  BoxKernels boxes_;
  ConversionKernels conversion_;
};

class DecodeFunction final : public IFunction {
 public:
  DecodeFunction(const DecodePlan& plan, Isa isa) : plan_(plan), boxes_(kernels<BoxKernels>(isa)) {}

  void run(const Invocation& call) override {
    const std::int64_t count = std::int64_t{plan_.images} * plan_.rows * plan_.classes;
    parallel_ranges(call, count, kBoxesPerTask, [&](Range range, int) {
      boxes_.decode(plan_, call.inputs[0].as<void>(), call.inputs[1].as<void>(),
                    call.outputs[0].as<void>(), range);
    });
  }

 private:
  DecodePlan plan_;
  BoxKernels boxes_;
};

class TopKFunction final : public IFunction {
 public:
  TopKFunction(const TopKPlan& plan, Isa isa)
      : plan_(plan),
        kernels_(kernels<TopKKernels>(isa)),
        lists_(plan.k == 0 ? 0 : plan.lists.outer * plan.lists.inner),
        thread_bytes_(lists_ == 0 ? 0 : kernels_.scratch_bytes(plan)) {}

  std::size_t scratch_bytes(int threads) const override {
    return addressable(thread_bytes_ * (lists_ > 1 ? threads : 1));
  }

  void run(const Invocation& call) override {
    const std::int64_t inner = plan_.lists.inner;
    const std::int64_t grain = 1 + kKeysPerTask / (plan_.lists.length + 1);
    parallel_ranges(call, lists_, grain, [&](Range lists, int thread) {
      const TopKCall tensors = {plan_, call.inputs[0].as<void>(), call.outputs[0].as<void>(),
                                call.outputs[1].as<std::int32_t>(),
                                call.scratch.as<std::byte>() + thread * thread_bytes_};
      for (std::int64_t outer = lists.begin / inner; outer * inner < lists.end; ++outer) {
        kernels_.top_k(tensors, outer,
                       {std::max<std::int64_t>(lists.begin - outer * inner, 0),
                        std::min(lists.end - outer * inner, inner)});
      }
    });
  }

 private:
  TopKPlan plan_;
  TopKKernels kernels_;
  std::int64_t lists_;
  std::int64_t thread_bytes_;
};

}  // namespace

std::unique_ptr<IFunction> DetectionEngines::operator()(const Grid& grid) const {
  return std::make_unique<GridFunction>(grid, isa);
}

std::unique_ptr<IFunction> DetectionEngines::operator()(const DecodePlan& plan) const {
  return std::make_unique<DecodeFunction>(plan, isa);
}

std::unique_ptr<IFunction> DetectionEngines::operator()(const TopKPlan& plan) const {
  return std::make_unique<TopKFunction>(plan, isa);
}

WEFT_SELECT_EACH_DETECTION_OPERATOR(DetectionEngines{device.isa})

}  // namespace weft::cpu

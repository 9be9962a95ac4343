#include "kernels_cl/detection/engines.hpp"
#include "kernels_cl/detection/ranking.hpp"
#include "kernels_cl/items.hpp"

namespace weft::opencl {
namespace {

using detection::TopKPlan;

// The most elements that one work-item reads; more would outlast the launches that it saves.
constexpr std::int64_t kMostScanned = 512;

class ScanFunction final : public IFunction {
 public:
  ScanFunction(const TopKPlan& plan, const Device& device)
      : plan_(plan), scan_(device, ranking_program(plan.lists.coding), "scan_top_k") {}

  void run(const Invocation& call) override {
    const std::int64_t lists = plan_.k == 0 ? 0 : plan_.lists.outer * plan_.lists.inner;
    scan_.launch(call, item_each(scan_, lists), call.inputs[0], call.outputs[0], call.outputs[1],
                 plan_);
  }

 private:
  TopKPlan plan_;
  Kernel scan_;
};

class SortFunction final : public IFunction {
 public:
  SortFunction(const TopKPlan& plan, const Device& device)
      : plan_(plan),
        ranking_(device, plan.lists, plan.k, plan.lists.coding.bytes == 8 ? INT64_MIN : INT32_MIN,
                 layout_),
        write_(device, ranking_program(plan.lists.coding), "write_top_k") {}

  std::size_t scratch_bytes(int /*threads*/) const override { return layout_.bytes(); }

  void run(const Invocation& call) override {
    const Buffer sorted = ranking_.run(call, call.inputs[0], nullptr);
    write_.launch(call, item_each(write_, ranking_.found().lists() * plan_.k), call.inputs[0],
                  call.outputs[0], call.outputs[1], plan_, sorted, ranking_.found().slots());
  }

 private:
  TopKPlan plan_;
  detection::ScratchLayout layout_;
  Ranking ranking_;
  Kernel write_;
};

}  // namespace

std::unique_ptr<IFunction> DetectionEngines::operator()(const TopKPlan& plan) const {
  if (plan.lists.length * plan.k <= kMostScanned) {
    return std::make_unique<ScanFunction>(plan, *device);
  }
  return std::make_unique<SortFunction>(plan, *device);
}

}  // namespace weft::opencl

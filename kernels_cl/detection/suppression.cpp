#include <cmath>

#include "kernels_cl/detection/engines.hpp"
#include "kernels_cl/detection/ranking.hpp"
#include "kernels_cl/items.hpp"

namespace weft::opencl {
namespace {

using detection::SuppressionPlan;

class SuppressionFunction final : public IFunction {
 public:
  SuppressionFunction(const SuppressionPlan& plan, const Device& device)
      : plan_(plan),
        lists_per_pool_(plan.by_class || plan.per_image == 0 ? 1 : plan.scores.inner),
        candidates_(device, plan.scores, plan.per_image == 0 ? 0 : plan.candidates, plan.floor,
                    layout_),
        pools_(device, plan.scores.coding, lists() / lists_per_pool_,
               std::int64_t{lists_per_pool_} * plan.per_class, layout_),
        kept_boxes_(layout_.reserve(lists() * plan.per_class * 4 * sizeof(float))),
        suppress_(device, ranking_program(plan.scores.coding), "suppress"),
        count_(device, ranking_program(plan.scores.coding), "count_rows"),
        write_(device, ranking_program(plan.scores.coding), "write_rows"),
        grid_(group_each(device, suppress_, lists())) {}

  std::size_t scratch_bytes(int /*threads*/) const override { return layout_.bytes(); }

  void run(const Invocation& call) override {
    const Buffer labels = plan_.labels == detection::Labels::NONE ? call.scratch : call.inputs[2];
    const Buffer sorted =
        candidates_.run(call, call.inputs[1], plan_.has_count ? &call.inputs.back() : nullptr);
    const float half_step = (std::nextafter(plan_.iou_threshold, 2.0F) - plan_.iou_threshold) / 2;
    pools_.clear(call);
    suppress_.launch(call, grid_, call.inputs[0], labels, plan_, half_step, sorted,
                     candidates_.found().sizes(call), candidates_.found().slots(),
                     call.scratch + kept_boxes_, pools_.entries(call), pools_.sizes(call),
                     lists_per_pool_);

    const std::int32_t limit = plan_.by_class ? plan_.per_class : plan_.per_image;
    const Buffer pools = lists_per_pool_ > 1 ? pools_.sort(call, limit) : pools_.entries(call);
    count_.launch(call, Grid::linear(1, 1), pools_.sizes(call), call.outputs[2], pools_.lists(),
                  limit, plan_.rows_per_box);
    const auto column = [&](int number) {
      return plan_.as_rois ? call.scratch : call.outputs[number];
    };
    write_.launch(
        call, item_each(write_, plan_.scores.outer * plan_.per_image * plan_.rows_per_box),
        call.inputs[0], call.inputs[1], labels, plan_, pools, pools_.sizes(call), pools_.lists(),
        pools_.slots(), call.outputs[0], call.outputs[1], column(3), column(4), column(5));
  }

 private:
  std::int64_t lists() const { return candidates_.found().lists(); }

  SuppressionPlan plan_;
  std::int32_t lists_per_pool_;
  detection::ScratchLayout layout_;
  Ranking candidates_;
  EntryLists pools_;
  std::ptrdiff_t kept_boxes_;
  Kernel suppress_;
  Kernel count_;
  Kernel write_;
  Grid grid_;
};

}  // namespace

std::unique_ptr<IFunction> DetectionEngines::operator()(const SuppressionPlan& plan) const {
  return std::make_unique<SuppressionFunction>(plan, *device);
}

}  // namespace weft::opencl

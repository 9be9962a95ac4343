#include <algorithm>

#include "compute/copy/lower.hpp"
#include "compute/message.hpp"
#include "kernels_cl/copy/launch.hpp"
#include "kernels_cl/copy/staged_copy.hpp"
#include "kernels_cl/copy/staging.hpp"

namespace weft::opencl {
namespace {

// Moves the widest units that the strides allow, or elements if a buffer is not aligned for those.
class StridedCopy final : public IFunction {
 public:
  StridedCopy(const CopyPlan& plan, std::int64_t element, const Device& device) {
    const Jobs wide = plan_jobs(plan.moves);
    alignment_ = wide.alignment;
    wide_ = plan_launches(device, wide.list, plan.fill);
    if (alignment_ > element) {
      narrow_ = plan_launches(device, plan_jobs(plan.moves, element).list, plan.fill);
    }
  }

  void run(const Invocation& call) override {
    const auto aligned = [&](const Buffer& buffer) { return buffer.offset % alignment_ == 0; };
    const bool wide = std::ranges::all_of(call.inputs, aligned) && aligned(call.outputs[0]);
    for (Launch& launch : wide ? wide_ : narrow_) launch.run(call);
  }

 private:
  std::int64_t alignment_;
  std::vector<Launch> wide_;
  std::vector<Launch> narrow_;
};

// Whether `form` would make narrow accesses, or leave an input's borders to share their sectors.
bool wastes_bandwidth(const CopyForm& form, const CopyPlan& plan) {
  const auto in_sectors = [](const Move& move) { return move.run_bytes() % kSectorBytes == 0; };
  if (form.kind != CopyForm::Kind::UNITS) return false;
  const bool bordered = plan.moves.size() > plan.lines.size();
  return form.unit < CopyForm::kWord || (bordered && !std::ranges::all_of(plan.moves, in_sectors));
}

Selection select_moves(const CopyPlan& plan, Signature signature, const Device& device) {
  if (const TensorInfo& output = signature.outputs[0]; output.count() > kMaxElements) {
    return {.refusal = message("the output {} has more than {} elements", output, kMaxElements)};
  }
  const std::vector<Job> jobs = plan_jobs(plan.moves).list;
  if (!jobs.empty() && wastes_bandwidth(jobs[0].form, plan) &&
      suits_staging(plan, signature, device.info())) {
    return {.kernel = "copy by staged tiles",
            .signature = std::move(signature),
            .make = [plan, &device](const Signature& accepted) {
              return make_staged_copy(plan, accepted.inputs, device);
            }};
  }
  return {.kernel = jobs.empty() ? "nothing to copy" : jobs[0].form.name(),
          .signature = std::move(signature),
          .make = [plan, &device](const Signature& accepted) {
            return std::make_unique<StridedCopy>(plan, size_of(accepted.outputs[0].type), device);
          }};
}

}  // namespace

WEFT_SELECT_EACH_COPY_OPERATOR()

}  // namespace weft::opencl

#include <array>

#include "compute/copy/lower.hpp"
#include "kernels_neon/copy/steps.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/last_cache.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// The output is written in bands, and each band takes its share of every step. So a border or a
// narrow input meets the cache lines that it shares with its neighbours while they are still there.
class StridedCopy final : public IFunction {
 public:
  StridedCopy(CopyPlan plan, std::int64_t bytes, const Device& device)
      : steps_(plan_steps(std::move(plan.moves), kernels<CopyKernels>(device.isa), plan.fill,
                          fetches_from_last_cache(2 * bytes, device))),
        shares_(std::max<std::int64_t>(bytes / kShareBytes, 1)),
        shares_per_band_(std::max<std::int64_t>(band_bytes(bytes, device) / kShareBytes, 1)) {
    fill_.fill(plan.fill);
  }

  void run(const Invocation& call) override {
    parallel_ranges(call, shares_, kThreadBytes / kShareBytes, [&](Range shares, int /*thread*/) {
      for (std::int64_t begin = shares.begin; begin < shares.end; begin += shares_per_band_) {
        run_band(call, {begin, std::min(begin + shares_per_band_, shares.end)});
      }
    });
  }

 private:
  static constexpr std::int64_t kShareBytes = 16 << 10;
  // Less than this is not worth waking a thread for.
  static constexpr std::int64_t kThreadBytes = 64 << 10;

  // Where narrow inputs share most lines of the output, those should stay in the first-level cache.
  // From memory, the shorter streams cost more than that gains. Measured on Zen 3.
  std::size_t band_bytes(std::size_t bytes, const Device& device) const {
    const auto is_another_narrow_input = [&](const Step& step) {
      return step.input() != Move::kFill && step.input() != steps_[0].input() &&
             step.row_bytes() < 2 * kCacheLine;
    };
    const bool shares_lines = std::ranges::any_of(steps_, is_another_narrow_input);
    return shares_lines && bytes <= 8 * device.l2_bytes ? device.l1_bytes / 2 : device.l2_bytes / 4;
  }

  void run_band(const Invocation& call, Range shares) const {
    for (const Step& step : steps_) {
      const std::byte* input = step.input() == Move::kFill
                                   ? reinterpret_cast<const std::byte*>(fill_.data())
                                   : call.inputs[step.input()].as<std::byte>();
      step.run(input, call.outputs[0].as<std::byte>(),
               {first_row(step, shares.begin), first_row(step, shares.end)});
    }
  }

  std::int64_t first_row(const Step& step, std::int64_t share) const {
    if (share == shares_) return step.row_count();
    const double fraction = static_cast<double>(share) / static_cast<double>(shares_);
    return static_cast<std::int64_t>(fraction * static_cast<double>(step.row_count()));
  }

  std::vector<Step> steps_;
  std::int64_t shares_;
  std::int64_t shares_per_band_;
  std::array<std::uint64_t, CopyKernels::kLongestShortRun / sizeof(std::uint64_t)> fill_;
};

Selection select_moves(const CopyPlan& plan, Signature signature, const Device& device) {
  const std::vector<Step> steps = plan_steps(plan.moves, kernels<CopyKernels>(device.isa));
  return {.kernel = steps.empty() ? "nothing to copy" : std::string("copy by ") + steps[0].name(),
          .signature = std::move(signature),
          .make = [plan, device](const Signature& accepted) {
            return std::make_unique<StridedCopy>(plan, accepted.outputs[0].bytes(), device);
          }};
}

}  // namespace

WEFT_SELECT_EACH_COPY_OPERATOR()

}  // namespace weft::cpu

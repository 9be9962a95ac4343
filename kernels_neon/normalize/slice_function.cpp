#include "kernels_neon/normalize/slice_function.hpp"

#include <algorithm>

#include "compute/elementwise/broadcast.hpp"
#include "compute/normalize/slices.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// Measured on Zen 4. Rows stay in the first-level cache; columns need long runs, and the second.
constexpr std::int64_t kRowBlockFloats = 2048;
constexpr std::int64_t kColumnBlockFloats = 32768;
constexpr std::int64_t kLeastColumns = 64;
constexpr std::int64_t kLeastPerThread = 8192;

constexpr std::int64_t kLineFloats = 16;

std::int64_t slices_per_block(const Slices& slices) {
  if (slices.inner == 1) return std::max<std::int64_t>(kRowBlockFloats / slices.length, 1);
  const std::int64_t columns = kColumnBlockFloats / slices.length / kLineFloats * kLineFloats;
  return std::min(std::clamp(columns, kLeastColumns, kMaxColumns), slices.inner);
}

class SliceFunction final : public IFunction {
 public:
  SliceFunction(const SliceKernel& kernel, const Slices& slices, DataType type, Isa isa)
      : slices_(slices),
        in_rows_(slices.inner == 1),
        kernel_(in_rows_ ? kernel.along_rows : kernel.down_columns),
        element_bytes_(static_cast<std::int64_t>(size_of(type))),
        staging_(kernels<StagingKernels>(isa).of(type)),
        per_block_(slices_per_block(slices)),
        staged_floats_(type == DataType::F32 ? 0
                                             : round_up(per_block_ * slices.length, kLineFloats)),
        scratch_floats_(2 * staged_floats_) {
    if (in_rows_ && kernel.margin > 0) {
      scratch_floats_ += round_up(per_block_ * (slices.length + kernel.margin), kLineFloats);
    }
  }

  std::size_t scratch_bytes(int threads) const override {
    return threads * scratch_floats_ * sizeof(float);
  }

  void run(const Invocation& call) override {
    // Slices come in groups that blocks do not span: all rows, or the columns of one outer index.
    const std::int64_t groups = in_rows_ ? 1 : slices_.outer;
    const std::int64_t group_size = in_rows_ ? slices_.outer : slices_.inner;
    const std::int64_t blocks = ceil_div(group_size, per_block_);
    const std::int64_t grain = ceil_div(kLeastPerThread, per_block_ * slices_.length);
    parallel_ranges(call, groups * blocks, grain, [&](Range range, int thread) {
      for (std::int64_t index = range.begin; index < range.end; ++index) {
        const std::int64_t first = index % blocks * per_block_;
        const std::int64_t offset = in_rows_ ? first * slices_.length
                                             : index / blocks * slices_.length * group_size + first;
        run_block(call.inputs[0] + offset * element_bytes_,
                  call.outputs[0] + offset * element_bytes_,
                  std::min(per_block_, group_size - first),
                  call.scratch.as<float>() + thread * scratch_floats_);
      }
    });
  }

 private:
  void run_block(Buffer from, Buffer to, std::int64_t count, float* scratch) const {
    const auto [outer, length, inner] = slices_;
    if (staged_floats_ == 0) {
      return kernel_({from.as<float>(), to.as<float>(), length, count, inner, scratch});
    }
    StoredBlock stored = in_rows_ ? StoredBlock{from.as<void>(), count, length, length, 1}
                                  : StoredBlock{from.as<void>(), length, count, inner, 1};
    float* const results = scratch + staged_floats_;
    staging_.widen(stored, scratch);
    kernel_({scratch, results, length, count, count, results + staged_floats_});
    stored.data = to.as<void>();
    staging_.narrow(results, stored);
  }

  Slices slices_;
  bool in_rows_;
  std::function<void(const SliceBlock&)> kernel_;
  std::int64_t element_bytes_;
  Staging staging_;
  std::int64_t per_block_;
  std::int64_t staged_floats_;
  std::int64_t scratch_floats_;  // Per thread: the staged input and output, then the kernel's work.
};

}  // namespace

Selection select_slices(SliceKernel kernel, std::int64_t axis, Signature signature, Isa isa) {
  if (std::string refusal = float_lanes_refusal(signature); !refusal.empty()) return {refusal};
  ask_for_one_dense_layout(signature);
  const Slices slices = slices_along(signature.inputs[0], axis);
  return {.kernel = kernel.name + (slices.inner == 1 ? " along rows" : " down columns"),
          .signature = std::move(signature),
          .make = [kernel = std::move(kernel), slices, isa](const Signature& accepted) {
            return std::make_unique<SliceFunction>(kernel, slices, accepted.inputs[0].type, isa);
          }};
}

}  // namespace weft::cpu

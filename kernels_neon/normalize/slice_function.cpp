#include "kernels_neon/normalize/slice_function.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/normalize/slices.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// Estimates for a Zen 4. Rows stay in the first-level cache; columns need long runs, and the
// second.
constexpr std::int64_t kRowBlockFloats = 2048;
constexpr std::int64_t kColumnBlockFloats = 32768;
constexpr std::int64_t kLeastColumns = 64;
constexpr std::int64_t kLeastPerThread = 8192;

// Fewer adjacent floats than this waste so much of a vector that transposing the block pays.
constexpr std::int64_t kLeastAdjacent = 6;

// Whether the kernel gets the slices as rows, or else as columns.
bool takes_rows(const Slices& slices) {
  if (slices.inner == 1) return slices.length >= kLeastAdjacent || slices.length >= slices.outer;
  return slices.inner < kLeastAdjacent && slices.length > slices.inner;
}

// Slices that blocks do not span: all the rows of a tensor, or the columns of one outer index.
struct Groups {
  std::int64_t count;
  std::int64_t slices;
  std::int64_t slice_stride;
  std::int64_t element_stride;
};

Groups groups_of(const Slices& slices) {
  if (slices.inner == 1) return {1, slices.outer, slices.length, 1};
  return {slices.outer, slices.inner, 1, slices.inner};
}

std::int64_t slices_per_block(std::int64_t length, bool in_rows) {
  if (in_rows) return std::max<std::int64_t>(kRowBlockFloats / length, 1);
  return std::clamp(kColumnBlockFloats / length / kLineFloats * kLineFloats, kLeastColumns,
                    kMaxColumns);
}

class SliceFunction final : public IFunction {
 public:
  SliceFunction(const SliceKernel& kernel, const Slices& slices, DataType type, Isa isa)
      : length_(slices.length),
        groups_(groups_of(slices)),
        in_rows_(takes_rows(slices)),
        kernel_(in_rows_ ? kernel.along_rows : kernel.down_columns),
        element_bytes_(static_cast<std::int64_t>(size_of(type))),
        staging_(kernels<StagingKernels>(isa).of(type)),
        per_block_(
            std::clamp<std::int64_t>(groups_.slices, 1, slices_per_block(length_, in_rows_))) {
    if (type != DataType::F32 || in_rows_ != (slices.inner == 1)) {
      staged_floats_ = round_up(per_block_ * length_, kLineFloats);
    }
    const std::int64_t work =
        in_rows_ && kernel.margin > 0 ? per_block_ * (length_ + kernel.margin) : 0;
    scratch_floats_ = 2 * staged_floats_ + round_up(work, kLineFloats);
  }

  std::size_t scratch_bytes(int threads) const override {
    return addressable(threads * scratch_floats_ * sizeof(float));
  }

  void run(const Invocation& call) override {
    const std::int64_t blocks = ceil_div(groups_.slices, per_block_);
    const std::int64_t grain = ceil_div(kLeastPerThread, per_block_ * length_);
    parallel_ranges(call, groups_.count * blocks, grain, [&](Range range, int thread) {
      for (std::int64_t index = range.begin; index < range.end; ++index) {
        const std::int64_t first = index % blocks * per_block_;
        const std::int64_t offset =
            index / blocks * groups_.slices * length_ + first * groups_.slice_stride;
        run_block(call.inputs[0] + offset * element_bytes_,
                  call.outputs[0] + offset * element_bytes_,
                  std::min(per_block_, groups_.slices - first),
                  call.scratch.as<float>() + thread * scratch_floats_);
      }
    });
  }

 private:
  void run_block(Buffer from, Buffer to, std::int64_t count, float* scratch) const {
    const auto [groups, slices, slice_stride, element_stride] = groups_;
    if (staged_floats_ == 0) {
      return kernel_({from.as<float>(), to.as<float>(), length_, count, element_stride, scratch});
    }
    StoredBlock stored =
        in_rows_ ? StoredBlock{from.as<void>(), count, length_, slice_stride, element_stride}
                 : StoredBlock{from.as<void>(), length_, count, element_stride, slice_stride};
    float* const results = scratch + staged_floats_;
    staging_.widen(stored, scratch);
    kernel_({scratch, results, length_, count, count, results + staged_floats_});
    stored.data = to.as<void>();
    staging_.narrow(results, stored);
  }

  std::int64_t length_;
  Groups groups_;
  bool in_rows_;
  std::function<void(const SliceBlock&)> kernel_;
  std::int64_t element_bytes_;
  Staging staging_;
  std::int64_t per_block_;
  std::int64_t staged_floats_ = 0;
  std::int64_t scratch_floats_;  // Per thread: the staged input and output, then the kernel's work.
};

}  // namespace

Selection select_slices(SliceKernel kernel, std::int64_t axis, Signature signature, Isa isa) {
  if (std::string refusal = float_lanes_refusal(signature); !refusal.empty()) return {refusal};
  ask_for_one_dense_layout(signature);
  const Slices slices = slices_along(signature.inputs[0], axis);
  return {.kernel = kernel.name + (takes_rows(slices) ? " along rows" : " down columns"),
          .signature = std::move(signature),
          .make = [kernel = std::move(kernel), slices, isa](const Signature& accepted) {
            return std::make_unique<SliceFunction>(kernel, slices, accepted.inputs[0].type, isa);
          }};
}

}  // namespace weft::cpu

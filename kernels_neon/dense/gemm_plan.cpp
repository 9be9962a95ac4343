#include "kernels_neon/dense/gemm_plan.hpp"

#include <cmath>
#include <utility>

#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Each pass is summed from zero, so n terms round least in passes of about sqrt(n). On a Zen 3,
// passes of 512 steps cost ResNet-50 under 1%.
std::int64_t longest_sum(bool rounds_least, std::int64_t depth) {
  if (!rounds_least) return 512;
  return std::max<std::int64_t>(std::lround(2 * std::sqrt(static_cast<double>(depth))), 32);
}

// A pass and the next one, which is on its way, take half of the second-level cache at most. An
// output of codes has no room for unfinished sums.
template <class T>
std::int64_t pass_limit(const Factors<T>& factors, std::int64_t depth, const Device& device) {
  if (kIsCode<T>) return INT32_MAX;
  if (factors.paired) return paired_pass_limit(device);
  return std::clamp<std::int64_t>(device.l2_bytes / 4 / (factors.gemm.tile_columns * sizeof(float)),
                                  1, longest_sum(factors.rounds_least, depth));
}

}  // namespace

template <class T>
BlockLimits block_limits(std::int64_t depth, const RowForm<T>& form, const Device& device) {
  // Woven rows are a copy, which should stay in the second-level cache. Measured on a Zen 3.
  if (form.is_woven) {
    const std::int64_t fitting = device.l2_bytes * 7 / 16 / (depth * sizeof(float));
    return {kBalancedGroup, std::clamp<std::int64_t>(fitting, 52, 120)};
  }
  // Measured on a Zen 4. With fewer rows the weights are read too often, and in shallow products
  // the work around a cell shows; with more, threads get too few cells.
  return {kernels<GemmKernels>(device.isa).tile_rows, depth < 64 ? 480 : depth < 1024 ? 120 : 60};
}

template BlockLimits block_limits(std::int64_t, const RowForm<float>&, const Device&);
template BlockLimits block_limits(std::int64_t, const RowForm<Code>&, const Device&);

template <class T>
std::vector<Pass> passes_for(const typename ILoaderOf<T>::Layout& layout, const Factors<T>& factors,
                             const Device& device) {
  return passes_of(layout.segments, pass_limit(factors, layout.weights.depth, device));
}

template std::vector<Pass> passes_for(const ILoader::Layout&, const Factors<float>&, const Device&);

template <class T>
GemmPlan<T>::GemmPlan(std::unique_ptr<const ILoaderOf<T>> row_loader, const Factors<T>& wanted,
                      const Device& device)
    : factors(wanted),
      loader(std::move(row_loader)),
      layout(loader->layout()),
      passes(passes_for(layout, factors, device)),
      depth(passes.back().first_step + passes.back().depth),
      panels(depth + factors.note_rows, layout.weights.columns, factors.gemm.tile_columns,
             factors.gemm.lanes),
      weights_stay((layout.blocks > layout.matrices || packs_late()) &&
                   panels.matrix_floats() * sizeof(float) <= device.l2_bytes / 4),
      passes_first(
          factors.paired && !factors.rows.is_woven && passes.size() > 1 &&
          2 *
              layout.weights.columns<depth && layout.block_rows * depth * sizeof(float)> device
                  .l2_bytes /
              4) {
  if (factors.paired) balancer.emplace(panels, layout.matrices, std::ssize(passes), depth, device);
}

template struct GemmPlan<float>;
template struct GemmPlan<Code>;

}  // namespace weft::cpu

#include "compute/addressable.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/normalize/normalize.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/in_float32.hpp"
#include "kernels_neon/normalize/norm_kernels.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// Estimates for a Zen 4.
constexpr std::int64_t kLeastPerThread = 16384;
constexpr std::int64_t kTileColumns = 1024;

// Many rows this short waste so much of each vector that copies to and from columns pay.
constexpr std::int64_t kMostTransposed = 4;

Dims slice_axes_first(const Normalize& op, int rank) {
  Dims order;
  for (int axis = 0; axis < rank; ++axis) order.push_back((op.first_axis + rank + axis) % rank);
  return order;
}

class NormFunction final : public IFunction {
 public:
  NormFunction(const NormLayout& layout, const NormFormula& formula, Isa isa)
      : layout_(layout),
        formula_(formula),
        kernels_(kernels<NormKernels>(isa)),
        bands_(ceil_div(layout.length, kBandRows)) {}

  std::size_t scratch_bytes(int /*threads*/) const override {
    const std::int64_t inner = layout_.inner();
    return addressable(inner == 1 ? 0 : layout_.outer * (2 * bands_ + 3) * inner * sizeof(float));
  }

  void run(const Invocation& call) override {
    const auto input = [&](std::size_t index) {
      return index < call.inputs.size() ? call.inputs[index].as<const float>() : nullptr;
    };
    const NormJob job{.from = input(0),
                      .to = call.outputs[0].as<float>(),
                      .scale = input(1),
                      .bias = input(2),
                      .length = layout_.length,
                      .inner = layout_.inner(),
                      .width = layout_.width,
                      .repeat = layout_.repeat,
                      .period = layout_.period,
                      .centred = formula_.centred,
                      .weight = formula_.weight,
                      .epsilon = formula_.epsilon,
                      .least = formula_.least};
    if (job.inner > 1) return run_down_columns(call, job);
    parallel_ranges(
        call, layout_.outer, ceil_div(kLeastPerThread, job.length),
        [&](Range rows, int /*thread*/) { kernels_.normalize_rows(job, rows.begin, rows.size()); });
  }

 private:
  // Calls `body(tile, band)`, where bands count through the whole tensor.
  void for_each_tile(const Invocation& call, const auto& body) const {
    const std::int64_t inner = layout_.inner();
    const std::int64_t across = ceil_div(inner, kTileColumns);
    const std::int64_t size = std::min(layout_.length, kBandRows) * std::min(inner, kTileColumns);
    const auto visit = [&](Range tiles, int /*thread*/) {
      for (std::int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
        const std::int64_t band = tile / across;
        const std::int64_t row = band % bands_ * kBandRows;
        const std::int64_t column = tile % across * kTileColumns;
        body({band / bands_ * layout_.length + row, std::min(kBandRows, layout_.length - row),
              column, std::min(kTileColumns, inner - column)},
             band);
      }
    };
    parallel_ranges(call, layout_.outer * bands_ * across, ceil_div(kLeastPerThread, size), visit);
  }

  void run_down_columns(const Invocation& call, const NormJob& job) const {
    const std::int64_t per_band = 2 * job.inner;
    const std::int64_t per_outer = 3 * job.inner;
    auto* const moments = call.scratch.as<float>();
    float* const terms = moments + layout_.outer * bands_ * per_band;
    for_each_tile(call, [&](const NormTile& tile, std::int64_t band) {
      kernels_.measure_tile(job, tile, moments + band * per_band);
    });
    parallel_ranges(call, layout_.outer, ceil_div(kLeastPerThread, bands_ * per_band),
                    [&](Range range, int /*thread*/) {
                      for (std::int64_t i = range.begin; i < range.end; ++i) {
                        kernels_.merge_bands(job, moments + i * bands_ * per_band,
                                             terms + i * per_outer);
                      }
                    });
    for_each_tile(call, [&](const NormTile& tile, std::int64_t band) {
      kernels_.apply_to_tile(job, tile, terms + band / bands_ * per_outer);
    });
  }

  NormLayout layout_;
  NormFormula formula_;
  NormKernels kernels_;
  std::int64_t bands_;
};

}  // namespace

template <>
Selection select(const Normalize& op, Signature signature, const Device& device) {
  if (std::string refusal = float_lanes_refusal(signature); !refusal.empty()) return {refusal};
  if (has_narrow_floats(signature)) {
    return select_in_float32(std::move(signature), device.isa,
                             [&](Signature wide) { return select(op, std::move(wide), device); });
  }
  NormLayout layout = settle_layouts(op, signature);
  if (layout.inner() == 1 && layout.length <= kMostTransposed && layout.outer >= kTileColumns) {
    Operand& x = signature.inputs[0];
    x.lay_out_as(x.in_order(slice_axes_first(op, x.rank())));
    layout = settle_layouts(op, signature);
  }
  return {.kernel = layout.inner() == 1 ? "norm along rows" : "norm down columns",
          .signature = std::move(signature),
          .make = [op, layout, isa = device.isa](const Signature& /*accepted*/) {
            return std::make_unique<NormFunction>(layout, formula_of(op, layout), isa);
          }};
}

}  // namespace weft::cpu

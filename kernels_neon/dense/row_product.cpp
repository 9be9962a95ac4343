#include "kernels_neon/dense/row_product.hpp"

#include <atomic>

#include "compute/message.hpp"
#include "kernels_neon/dense/core_traits.hpp"
#include "kernels_neon/dense/row_product_kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

std::int64_t panel_limit(std::int64_t columns) {
  constexpr std::int64_t kFewestColumns = 240;
  constexpr std::int64_t kPanelsForThreads = 4;
  return ceil_div(
      columns, std::max(columns / RowProduct::kStreamColumns,
                        std::clamp<std::int64_t>(columns / kFewestColumns, 1, kPanelsForThreads)));
}

Range common(Range a, Range b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }

// Weights are packed in slabs of this many columns or steps, whichever lie further apart, so that
// they are read in order.
constexpr std::int64_t kSlab = 64;

// Panels are wide, so that a skipped row of weights saves whole bursts of memory. After the packed
// matrices comes a flag: 1 if all weights are finite.
class RowProductEngine final : public IEngine {
 public:
  RowProductEngine(std::unique_ptr<const ILoader> loader, bool in_place, const Device& device)
      : packer_(kernels<PackKernels>(device.isa)),
        multiply_(streams_unaided(device) ? kernels<RowProductKernels>(device.isa).multiply_unaided
                                          : kernels<RowProductKernels>(device.isa).multiply),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        panels_(layout_.weights.depth, layout_.weights.columns,
                panel_limit(layout_.weights.columns), packer_.lanes),
        in_place_(in_place) {}

  Packing packing() const override {
    if (in_place_) return {"", 0, 0};
    return {message("f32 flagged {}, {}", layout_.format(), panels_.format()), flag_offset() + 1,
            layout_.matrices * slabs()};
  }

  void begin_packing(const float* /*weights*/, float* packed) const override {
    packed[flag_offset()] = 1;
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t matrix = piece / slabs();
    const Range slab{piece % slabs() * kSlab, (piece % slabs() + 1) * kSlab};
    const Range all{0, INT64_MAX};
    const WeightMatrix& whole = layout_.weights;
    const Range steps = common(slabs_are_columns() ? all : slab, {0, whole.depth});
    for (std::int64_t panel = 0; panel < panels_.count(); ++panel) {
      const Range columns = common(slabs_are_columns() ? slab : all, panels_.columns(panel));
      if (columns.size() <= 0) continue;
      const float* const from = weights + loader_->weight_offset(matrix) +
                                steps.begin * whole.depth_stride +
                                columns.begin * whole.column_stride;
      const std::int64_t width = panels_.width(panel);
      float* const to = packed + panels_.offset(matrix, panel) + steps.begin * width +
                        (columns.begin - panels_.columns(panel).begin);
      if (!packer_.pack(
              {from, steps.size(), whole.depth_stride, columns.size(), whole.column_stride}, to,
              width)) {
        std::atomic_ref(packed[flag_offset()]).store(0);
      }
    }
  }

  Grid grid() const override { return {layout_.blocks, panels_.count(), 0}; }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* /*scratch*/) const override {
    const float* row = nullptr;
    const LoadedRows loaded = loader_->load(block, tensors, &row, nullptr);
    const Range columns = panels_.columns(panel);
    const std::int64_t offset = in_place_ ? loader_->weight_offset(loaded.matrix) + columns.begin
                                          : panels_.offset(loaded.matrix, panel);
    const Destination to = loaded.to.from(0, columns.begin);
    multiply_({.row = row,
               .depth = layout_.weights.depth,
               .weights = tensors.weights + offset,
               .weight_stride = in_place_ ? layout_.weights.depth_stride : panels_.width(panel),
               .columns = columns.size(),
               .skips_zeros = !in_place_ && tensors.weights[flag_offset()] == 1,
               .to = to});
    tensors.activate(to, 1, columns.size());
  }

 private:
  std::int64_t flag_offset() const { return layout_.matrices * panels_.matrix_floats(); }
  bool slabs_are_columns() const { return layout_.weights.column_stride != 1; }
  std::int64_t slabs() const {
    const WeightMatrix& weights = layout_.weights;
    return std::max<std::int64_t>(
        ceil_div(slabs_are_columns() ? weights.columns : weights.depth, kSlab), 1);
  }

  PackKernels packer_;
  decltype(RowProductKernels::multiply) multiply_;
  std::unique_ptr<const ILoader> loader_;
  ILoader::Layout layout_;
  Panels panels_;
  bool in_place_;
};

}  // namespace

std::unique_ptr<const IEngine> make_row_product_engine(std::unique_ptr<const ILoader> loader,
                                                       bool in_place, const Device& device) {
  return std::make_unique<RowProductEngine>(std::move(loader), in_place, device);
}

}  // namespace weft::cpu

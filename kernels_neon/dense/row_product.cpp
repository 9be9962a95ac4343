#include "kernels_neon/dense/row_product.hpp"

#include "compute/message.hpp"
#include "kernels_neon/dense/row_product_kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

std::int64_t panel_limit(std::int64_t columns) {
  return ceil_div(columns, std::max<std::int64_t>(columns / RowProduct::kStreamColumns, 1));
}

// The rows of a panel that are packed together, and checked while they are in cache.
constexpr std::int64_t kPackedRows = 64;

// Panels are wide, so that a skipped row of weights saves whole bursts of memory. After the packed
// matrices comes a flag per panel: 1 if its weights are all finite.
class RowProductEngine final : public IEngine {
 public:
  RowProductEngine(std::unique_ptr<const ILoader> loader, bool in_place, const Device& device)
      : packer_(kernels<PackKernels>(device.isa)),
        kernels_(kernels<RowProductKernels>(device.isa)),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        panels_(layout_.weights.depth, layout_.weights.columns,
                panel_limit(layout_.weights.columns), packer_.lanes),
        in_place_(in_place) {}

  Packing packing() const override {
    if (in_place_) return {"", 0, 0};
    const std::int64_t pieces = layout_.matrices * panels_.count();
    return {message("f32 flagged {}, {}", layout_.format(), panels_.format()),
            flag_offset(layout_.matrices, 0), pieces};
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t matrix = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    WeightMatrix rows = layout_.weights;
    bool finite = true;
    for (std::int64_t first = 0; first < layout_.weights.depth; first += kPackedRows) {
      rows.data = weights + loader_->weight_offset(matrix) + first * rows.depth_stride;
      rows.depth = std::min(kPackedRows, layout_.weights.depth - first);
      float* const to = packed + panels_.offset(matrix, panel) + first * panels_.width(panel);
      packer_.pack(panels_.slice(rows, panel), to);
      finite = finite && packer_.all_finite(to, rows.depth * panels_.width(panel));
    }
    packed[flag_offset(matrix, panel)] = finite ? 1 : 0;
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
    kernels_.multiply(
        {.row = row,
         .depth = layout_.weights.depth,
         .weights = tensors.weights + offset,
         .weight_stride = in_place_ ? layout_.weights.depth_stride : panels_.width(panel),
         .columns = columns.size(),
         .skips_zeros = !in_place_ && tensors.weights[flag_offset(loaded.matrix, panel)] == 1,
         .to = to});
    tensors.activate(to, 1, columns.size());
  }

 private:
  std::int64_t flag_offset(std::int64_t matrix, std::int64_t panel) const {
    return layout_.matrices * panels_.matrix_floats() + matrix * panels_.count() + panel;
  }

  PackKernels packer_;
  RowProductKernels kernels_;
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

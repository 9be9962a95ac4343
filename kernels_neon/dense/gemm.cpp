#include "kernels_neon/dense/gemm.hpp"

#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/passes.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// A pass and the next one, which is on its way, take half of the second-level cache at most.
std::int64_t pass_limit(const GemmKernels& kernels, const Device& device) {
  return std::max<std::int64_t>(device.l2_bytes / 4 / (kernels.tile_columns * sizeof(float)), 1);
}

// The cells of a block fetch the rows below it, each a share as large as itself.
Stretch share_below(const float* block, std::int64_t stride, std::int64_t rows, Range columns) {
  return {block + rows * (stride + columns.begin), rows * columns.size()};
}

class GemmEngine final : public IEngine {
 public:
  GemmEngine(std::unique_ptr<const ILoader> loader, bool paired, const Device& device)
      : kernels_(product_kernels(paired, device)),
        packer_(kernels<PackKernels>(device.isa)),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        passes_(
            passes_of(layout_.segments, paired ? kMostPairedDepth : pass_limit(kernels_, device))),
        panels_(layout_.weights.depth, layout_.weights.columns, kernels_.tile_columns,
                kernels_.lanes),
        weights_stay_(layout_.blocks > layout_.matrices &&
                      panels_.matrix_floats() * sizeof(float) <= device.l2_bytes / 4) {
    if (!paired) return;
    balancer_.emplace(panels_, layout_.matrices, std::ssize(passes_), layout_.weights.depth,
                      device);
  }

  Packing packing() const override {
    return {message("f32 {}{}, {}", balancer_ ? "paired " : "", layout_.format(), panels_.format()),
            balancer_ ? balancer_->packed_floats() : layout_.matrices * panels_.matrix_floats(),
            layout_.matrices * panels_.count()};
  }

  void begin_packing(const float* weights, float* packed) const override {
    for (std::int64_t matrix = 0; balancer_ && matrix < layout_.matrices; ++matrix) {
      balancer_->choose_factors(matrix_in(weights, matrix), matrix, packed);
    }
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t matrix = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    const std::int64_t width = panels_.width(panel);
    float* const to = packed + panels_.offset(matrix, panel);
    packer_.pack(panels_.slice(matrix_in(weights, matrix), panel), to, width);
    for (std::int64_t index = 0; balancer_ && index < std::ssize(passes_); ++index) {
      const Pass& pass = passes_[index];
      balancer_->balance({matrix, panel, index}, {pass.first_step, pass.first_step + pass.depth},
                         to + pass.first_step * width, packed);
    }
  }

  Grid grid() const override {
    const std::int64_t balanced = balanced_offset(balancer_ ? std::ssize(passes_) : 0);
    return {layout_.blocks, panels_.count(), staging_offset() + balanced * sizeof(float)};
  }

  std::optional<Reach> reach(std::int64_t block) const override { return loader_->reach(block); }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    const float** const rows = rows_in(scratch);
    auto* const staging = Buffer{scratch, staging_offset()}.as<float>();
    const LoadedRows loaded = loader_->load(block, tensors, rows, staging);
    *Buffer{scratch}.as<LoadedRows>() = loaded;
    if (!balancer_) return;
    const Range passes = passes_over(passes_, loaded.steps);
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      const Pass& pass = passes_[index];
      balancer_->balance(
          {rows, loaded.count, pass.segments.data(), std::ssize(pass.segments), pass.depth,
           tensors.weights + balancer_->factor_offset(loaded.matrix) + pass.first_step,
           staging + balanced_offset(index)});
    }
    rows[0] = staging;
  }

  void compute(std::int64_t /*block*/, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    const LoadedRows& loaded = *Buffer{scratch}.as<LoadedRows>();
    const Range columns = panels_.columns(panel);
    const std::int64_t width = panels_.width(panel);
    const Destination to = loaded.to.from(0, columns.begin);
    const Stretch next_output = share_below(loaded.to.data, to.stride, loaded.count, columns);
    const float* const weights = tensors.weights + panels_.offset(loaded.matrix, panel);
    const Range passes = passes_over(passes_, loaded.steps);
    const std::int64_t next_panel = panels_.offset(loaded.matrix, (panel + 1) % panels_.count()) +
                                    passes_[passes.begin].first_step * width;
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      const Pass& pass = passes_[index];
      const bool last = index + 1 == passes.end;
      const float* const next_weights =
          last ? tensors.weights + next_panel : weights + (pass.first_step + pass.depth) * width;
      const Stretch next_input =
          weights_stay_ && to.residual != nullptr
              ? share_below(loaded.to.residual, to.residual_stride, loaded.count, columns)
              : Stretch{next_weights, pass.depth * width};
      const float* const notes =
          balancer_ ? tensors.weights + balancer_->note_offset({loaded.matrix, panel, index})
                    : nullptr;
      const Segment balanced{balanced_offset(index), pass.depth};
      kernels_.multiply({.rows = rows_in(scratch),
                         .row_count = loaded.count,
                         .segments = balancer_ ? &balanced : pass.segments.data(),
                         .segment_count = balancer_ ? 1 : std::ssize(pass.segments),
                         .depth = pass.depth,
                         .panel = weights + pass.first_step * width,
                         .columns = columns.size(),
                         .notes = notes,
                         .upcoming = {next_input, next_output},
                         .resumes = index > passes.begin,
                         .to = last ? to : Destination{to.data, to.stride, to.bias}});
    }
    tensors.activate(to, loaded.count, columns.size());
  }

 private:
  WeightMatrix matrix_in(const float* weights, std::int64_t matrix) const {
    WeightMatrix source = layout_.weights;
    source.data = weights + loader_->weight_offset(matrix);
    return source;
  }

  // Scratch holds the `LoadedRows`, the row pointers, the loader's staging area, and after that the
  // balanced rows of each pass.
  static const float** rows_in(std::byte* scratch) {
    return Buffer{scratch, sizeof(LoadedRows)}.as<const float*>();
  }
  std::int64_t staging_offset() const {
    return round_up(sizeof(LoadedRows) + layout_.block_rows * sizeof(float*),
                    HostMemory::kAlignment);
  }
  std::int64_t balanced_offset(std::int64_t pass) const {
    return round_up(layout_.staging_floats, kernels_.lanes) +
           pass * layout_.block_rows * kBalancedRowFloats;
  }

  GemmKernels kernels_;
  PackKernels packer_;
  std::unique_ptr<const ILoader> loader_;
  ILoader::Layout layout_;
  std::vector<Pass> passes_;
  Panels panels_;
  std::optional<Balancer> balancer_;  // If the product is paired.
  bool weights_stay_;  // In cache from block to block, so that they need no fetching.
};

}  // namespace

// Measured on a Zen 4. With fewer rows the weights are read too often, and in shallow products the
// work around a cell shows; with more, threads get too few cells.
std::int64_t block_row_limit(std::int64_t depth) {
  return depth < 64 ? 480 : depth < 1024 ? 120 : 60;
}

std::unique_ptr<const IEngine> make_gemm_engine(std::unique_ptr<const ILoader> loader, bool paired,
                                                const Device& device) {
  return std::make_unique<GemmEngine>(std::move(loader), paired, device);
}

}  // namespace weft::cpu

#include "kernels_neon/dense/gemm.hpp"

#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// A stretch of the depth whose part of a panel stays in cache while every row of a block meets it.
struct Pass {
  std::vector<Segment> segments;
  std::int64_t depth = 0;
};

// Joins adjacent segments, and cuts them into passes of `limit` steps. There is always one pass.
std::vector<Pass> passes_of(const std::vector<Segment>& segments, std::int64_t limit) {
  std::vector<Pass> passes(1);
  for (Segment rest : segments) {
    while (rest.length > 0) {
      if (passes.back().depth == limit) passes.emplace_back();
      Pass& pass = passes.back();
      if (pass.segments.empty() ||
          pass.segments.back().offset + pass.segments.back().length != rest.offset) {
        pass.segments.push_back({rest.offset, 0});
      }
      const std::int64_t length = std::min(rest.length, limit - pass.depth);
      pass.segments.back().length += length;
      pass.depth += length;
      rest = {rest.offset + length, rest.length - length};
    }
  }
  return passes;
}

// A pass and the next one, which is on its way, take half of the second-level cache at most.
std::int64_t pass_depth(std::int64_t depth, std::int64_t width, const Device& device) {
  const std::int64_t most =
      std::max<std::int64_t>(device.l2_bytes / 4 / (width * sizeof(float)), 1);
  const std::int64_t passes = std::max<std::int64_t>(ceil_div(depth, most), 1);
  return round_up(ceil_div(depth, passes), HostMemory::kAlignment / sizeof(float));
}

// The cells of a block fetch the rows below it, each a share as large as itself.
Stretch share_below(const float* block, std::int64_t stride, std::int64_t rows, Range columns) {
  return {block + rows * (stride + columns.begin), rows * columns.size()};
}

class GemmEngine final : public IEngine {
 public:
  GemmEngine(std::unique_ptr<const ILoader> loader, const Device& device)
      : kernels_(kernels<GemmKernels>(device.isa)),
        packer_(kernels<PackKernels>(device.isa)),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        panels_(layout_.weights.depth, layout_.weights.columns, kernels_.tile_columns,
                kernels_.lanes),
        passes_(passes_of(layout_.segments,
                          pass_depth(layout_.weights.depth, panels_.widest(), device))),
        weights_stay_(layout_.blocks > layout_.matrices &&
                      panels_.matrix_floats() * sizeof(float) <= device.l2_bytes / 4) {}

  Packing packing() const override {
    return {message("f32 {}, {}", layout_.format(), panels_.format()),
            layout_.matrices * panels_.matrix_floats(), layout_.matrices * panels_.count()};
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t matrix = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    WeightMatrix source = layout_.weights;
    source.data = weights + loader_->weight_offset(matrix);
    packer_.pack(panels_.slice(source, panel), packed + panels_.offset(matrix, panel));
  }

  Grid grid() const override {
    return {layout_.blocks, panels_.count(),
            staging_offset() + layout_.staging_floats * sizeof(float)};
  }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    const Buffer memory{scratch};
    *memory.as<LoadedRows>() =
        loader_->load(block, tensors, rows_in(scratch), (memory + staging_offset()).as<float>());
  }

  void compute(std::int64_t /*block*/, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    const LoadedRows& loaded = *Buffer{scratch}.as<LoadedRows>();
    const Range columns = panels_.columns(panel);
    const Destination to = loaded.to.from(0, columns.begin);
    const Stretch next_output = share_below(loaded.to.data, to.stride, loaded.count, columns);
    const float* weights = tensors.weights + panels_.offset(loaded.matrix, panel);
    for (const Pass& pass : passes_) {
      const bool last = &pass == &passes_.back();
      const std::int64_t floats = pass.depth * panels_.width(panel);
      const bool wraps = last && panel + 1 == panels_.count();
      const Stretch next_input =
          weights_stay_ && to.residual != nullptr
              ? share_below(loaded.to.residual, to.residual_stride, loaded.count, columns)
              : Stretch{weights + floats - (wraps ? panels_.matrix_floats() : 0), floats};
      kernels_.multiply({.rows = rows_in(scratch),
                         .row_count = loaded.count,
                         .segments = pass.segments.data(),
                         .segment_count = std::ssize(pass.segments),
                         .depth = pass.depth,
                         .panel = weights,
                         .columns = columns.size(),
                         .upcoming = {next_input, next_output},
                         .resumes = &pass != &passes_.front(),
                         .to = last ? to : Destination{to.data, to.stride, to.bias}});
      weights += floats;
    }
    tensors.activate(to, loaded.count, columns.size());
  }

 private:
  // Scratch holds the `LoadedRows`, the row pointers, and the loader's staging area.
  static const float** rows_in(std::byte* scratch) {
    return Buffer{scratch, sizeof(LoadedRows)}.as<const float*>();
  }
  std::int64_t staging_offset() const {
    return round_up(sizeof(LoadedRows) + layout_.block_rows * sizeof(float*),
                    HostMemory::kAlignment);
  }

  GemmKernels kernels_;
  PackKernels packer_;
  std::unique_ptr<const ILoader> loader_;
  ILoader::Layout layout_;
  Panels panels_;
  std::vector<Pass> passes_;
  bool weights_stay_;  // In cache from block to block, so that they need no fetching.
};

}  // namespace

// Measured on a Zen 4. With fewer rows the weights are read too often, and in shallow products the
// work around a cell shows; with more, threads get too few cells.
std::int64_t block_row_limit(std::int64_t depth) {
  return depth < 64 ? 480 : depth < 1024 ? 120 : 60;
}

std::unique_ptr<const IEngine> make_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                const Device& device) {
  return std::make_unique<GemmEngine>(std::move(loader), device);
}

}  // namespace weft::cpu

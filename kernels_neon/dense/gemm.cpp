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
  return round_up(ceil_div(depth, ceil_div(depth + 1, most + 1)), 16);
}

class GemmEngine final : public IEngine {
 public:
  GemmEngine(std::unique_ptr<const ILoader> loader, const Device& device)
      : kernels_(kernels<GemmKernels>(device.isa)),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        panels_(kernels_, layout_.weights.depth, layout_.weights.columns),
        passes_(passes_of(layout_.segments,
                          pass_depth(layout_.weights.depth, panels_.widest(), device))) {}

  Packing packing() const override {
    return {message("f32 panels: {} of {} x {}, {} taps, {} wide in {} lanes, strides {} {}",
                    layout_.matrices, layout_.weights.depth, layout_.weights.columns,
                    layout_.weights.taps, panels_.widest(), kernels_.lanes,
                    layout_.weights.depth_stride, layout_.weights.column_stride),
            layout_.matrices * panels_.matrix_floats(), layout_.matrices * panels_.count()};
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t matrix = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    WeightMatrix source = layout_.weights;
    source.data = weights + loader_->weight_offset(matrix);
    kernels_.pack(panels_.slice(source, panel), packed + panels_.offset(matrix, panel));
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
    const float* const matrix = tensors.weights + panels_.offset(loaded.matrix, 0);
    const float* weights = matrix + panels_.offset(0, panel);
    for (const Pass& pass : passes_) {
      const bool last = &pass == &passes_.back();
      const float* const end = weights + pass.depth * panels_.width(panel);
      kernels_.multiply({.rows = rows_in(scratch),
                         .row_count = loaded.count,
                         .segments = pass.segments.data(),
                         .segment_count = std::ssize(pass.segments),
                         .depth = pass.depth,
                         .panel = weights,
                         .columns = columns.size(),
                         .next_panel = last && panel + 1 == panels_.count() ? matrix : end,
                         .resumes = &pass != &passes_.front(),
                         .to = last ? to : Destination{to.data, to.stride, to.bias}});
      weights = end;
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
  std::unique_ptr<const ILoader> loader_;
  ILoader::Layout layout_;
  Panels panels_;
  std::vector<Pass> passes_;
};

}  // namespace

std::int64_t block_row_limit(std::int64_t depth, const Device& device) {
  constexpr std::int64_t kFewest = 60;
  constexpr std::int64_t kMost = 120;
  return std::clamp<std::int64_t>(device.l2_bytes / 4 / ((depth + 1) * sizeof(float)), kFewest,
                                  kMost);
}

std::unique_ptr<const IEngine> make_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                const Device& device) {
  return std::make_unique<GemmEngine>(std::move(loader), device);
}

}  // namespace weft::cpu

#pragma once

#include "kernels_neon/sampling/column_plan.hpp"
#include "kernels_neon/sampling/level_table.hpp"
#include "kernels_neon/sampling/workspace.hpp"

namespace weft::cpu::resample {

// Computes any rows of one box on one thread. Threads may share it.
class BoxResampler {
 public:
  // One thread's tensors and memory, and the box that it is working on.
  struct Box {
    std::span<const Buffer> inputs = {};
    BoxPlan plan = {};
    Workspace work = {};
    std::int64_t first_channel = 0;  // Of the group that the tensors hold.
    Buffer output = {};              // This box's first element.
    bool streams = false;            // As in `DownJob`.
    // Only the rows whose first tap is among these are made; a row without taps goes with row 0.
    Range source_rows = {0, INT64_MAX};
    std::int64_t image = 0;

    bool takes(std::int64_t y) const {
      const Cell row = plan.rows[y];
      const std::int64_t pixel = row.count > 0 ? plan.row_taps[row.first].pixel : 0;
      return pixel >= source_rows.begin && pixel < source_rows.end;
    }
  };

  // The strides of `output` suit `lanes`.
  BoxResampler(sampling::Resampling resampling, TensorInfo output, Lanes lanes,
               const Kernels& kernels);

  // Takes one thread's working memory from `arrays`.
  Box box_in(Arrays& arrays) const;
  void run(Box& box, std::int64_t index, Range rows) const;

 private:
  const sampling::Source& source() const { return resampling_.source; }
  std::int64_t stored_lanes() const;
  const void* source_of(const Box& box, std::size_t plane, std::int64_t channel) const;
  void* output_of(const Box& box, std::int64_t channel, std::int64_t y, std::int64_t x) const;

  // Fills `plan` for box `index`, and gives its image.
  std::int64_t place(std::span<const Buffer> inputs, std::int64_t index, BoxPlan& plan) const;
  // Finishes the rows of `tile` that `cells` fold, and stores them from `to` on.
  DownJob output_job(const Box& box, const float* tile, std::span<const Cell> cells,
                     const Tap* taps, std::int64_t channel, void* to) const;
  // Cells for `copy_taps_`, which pass rows of a tile on, with the coverage of `cells` x `share`.
  static std::span<const Cell> copies_of(const Box& box, std::span<const Cell> cells, float share);
  // How many of the first of `rows` can slide together.
  std::int64_t count_sliding_rows(const Box& box, Range rows, std::int64_t most) const;
  std::int64_t run_channels(const Box& box, Range rows) const;

  // In bands.cpp.
  void plan_fetches(BoxPlan& plan) const;
  AcrossJob across_job(const Box& box, std::size_t plane, Range& band) const;
  // These do some of the first of `rows`, and give the row that comes next.
  std::int64_t slide_band(const Box& box, Range rows) const;  // None, unless that pays.
  std::int64_t run_band(const Box& box, Range rows) const;
  std::int64_t run_color_band(const Box& box, Range rows) const;

  sampling::Resampling resampling_;
  TensorInfo output_;
  Kernels kernels_;
  Stages stages_;
  void (*fold_to_floats_)(const DownJob&);
  Tiling tiling_;
  LevelTable levels_;
  bool may_slide_;                    // Whether types, columns and levels suit slides.hpp.
  std::vector<RowShape> row_shapes_;  // Per plane.
  std::vector<Tap> copy_taps_;
  HostMemory fixed_memory_;
  std::optional<BoxPlan> fixed_plan_;  // Of whole images, made once for all runs.
};

}  // namespace weft::cpu::resample

#include "kernels_neon/sampling/resampler.hpp"

#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/sampling/column_plan.hpp"
#include "kernels_neon/sampling/level_table.hpp"
#include "kernels_neon/sampling/workspace.hpp"

namespace weft::cpu::resample {
namespace {

using sampling::Plane;

// Output elements that are worth another thread: some ten microseconds.
constexpr std::int64_t kGrain = 16384;

class Resampler final : public IFunction {
 public:
  Resampler(sampling::Resampling resampling, TensorInfo output, Lanes lanes, Kernels kernels)
      : resampling_(std::move(resampling)),
        source_(resampling_.source),
        output_(std::move(output)),
        lanes_(lanes),
        kernels_(kernels),
        stages_(kernels.stages(source_.type, output_.type, resampling_.fold)),
        fold_to_floats_(kernels.stages(source_.type, DataType::F32, resampling_.fold).fold_down),
        tiling_(tiling_for(resampling_, output_.shape, lanes, kernels.lanes)),
        levels_(resampling_.levels, stored_lanes() + output_.shape[1] + kernels.lanes),
        workspace_bytes_(workspace(nullptr).bytes) {
    for (const Plane& plane : source_.planes) {
      planners_.emplace_back(kernels, source_, plane, tiling_.channels);
    }
    for (std::int32_t row = 0; row < tiling_.tile_rows; ++row) copy_taps_.push_back({row, 1});
  }

  std::size_t scratch_bytes(int threads) const override { return threads * workspace_bytes_; }

  void run(const Invocation& call) override {
    if (output_.count() == 0) return;
    const std::int64_t height = output_.shape[2];
    const std::int64_t grain = ceil_div(kGrain, output_.shape[1] * output_.shape[3]);
    parallel_ranges(call, output_.shape[0] * height, grain, [&](Range rows, int thread) {
      Box box{call, workspace(call.scratch.as<std::byte>() + thread * workspace_bytes_)};
      for (box.index = rows.begin / height; box.index * height < rows.end; ++box.index) {
        const std::int64_t top = box.index * height;
        run_box(box, {std::max(rows.begin - top, {}), std::min(rows.end - top, height)});
      }
    });
  }

 private:
  struct Box {
    const Invocation& call;
    Workspace work;
    std::int64_t index = 0;
    std::int64_t image = 0;
    bool whole_columns = false;  // Whether each has a coverage of 1.
  };

  Workspace workspace(std::byte* memory) const {
    return lay_out_workspace(memory, resampling_, output_.shape, lanes_, tiling_, kernels_.lanes);
  }

  // Of a row of the output.
  std::int64_t stored_lanes() const {
    return lanes_ == Lanes::PIXELS ? output_.shape[1] * output_.shape[3] : tiling_.lanes;
  }

  void run_box(Box& box, Range rows) const {
    place(box);
    if (lanes_ == Lanes::CHANNELS) {
      for (std::int64_t y = rows.begin; y < rows.end; ++y) run_row_of_channels(box, y);
      return;
    }
    plan_columns(box);
    for (Range band{rows.begin, rows.begin}; band.end < rows.end;) {
      band = next_band(box, {band.end, rows.end});
      source_.color ? run_color_band(box, band) : run_band(box, band);
    }
  }

  void place(Box& box) const {
    const Workspace& work = box.work;
    const std::span columns(work.columns, output_.shape[3]);
    const auto image = resampling_.place(box.call.inputs, box.index, {work.rows, work.row_taps},
                                         {work.columns, work.column_taps});
    if (!image) {
      std::fill_n(work.rows, output_.shape[2], Cell{});
      std::ranges::fill(columns, Cell{});
    }
    box.image = image.value_or(0);
    box.whole_columns = std::ranges::all_of(columns, [](Cell cell) { return cell.coverage == 1; });
  }

  void plan_columns(Box& box) const {
    const std::span columns(box.work.columns, output_.shape[3]);
    for (std::size_t plane = 0; plane < planners_.size(); ++plane) {
      planners_[plane].plan(columns, box.work.column_taps, box.work.plans[plane]);
    }
    if (box.whole_columns) return;
    const std::int64_t repeats = stored_lanes() / output_.shape[3];
    float* next = box.work.coverage;
    for (const Cell& cell : columns) next = std::fill_n(next, repeats, cell.coverage);
  }

  // As many of `rows` as the tile holds.
  Range next_band(const Box& box, Range rows) const {
    std::int64_t room = tiling_.tile_rows;
    std::int64_t end = rows.begin;
    while (end < rows.end && (room -= std::max(box.work.rows[end].count, 1)) >= 0) ++end;
    return {rows.begin, end};
  }

  // Lists the rows of `plane` that a band reads, gives each a row of the tile, and counts them.
  static std::int64_t list_rows(const Workspace& work, const Plane& plane, Range band) {
    constexpr std::int64_t kLookBack = 3;  // Taps are in order, so a shared row is a recent one.
    const Cell& last = work.rows[band.end - 1];
    std::int64_t count = 0;
    for (std::int64_t i = work.rows[band.begin].first; i < last.first + last.count; ++i) {
      const std::int64_t row = (work.row_taps[i].pixel >> plane.row_shift) * plane.row_stride;
      const std::int64_t* const recent = work.source_rows + std::max(count - kLookBack, {});
      const std::int64_t slot =
          std::find<const std::int64_t*>(recent, work.source_rows + count, row) - work.source_rows;
      if (slot == count) work.source_rows[count++] = row;
      work.tile_taps[i] = {static_cast<std::int32_t>(slot), work.row_taps[i].weight};
    }
    for (; count % kRowsAtOnce != 0; ++count) work.source_rows[count] = work.source_rows[count - 1];
    return count;
  }

  AcrossJob across_job(const Box& box, std::size_t plane_index, Range band) const {
    const Plane& plane = source_.planes[plane_index];
    const Workspace& work = box.work;
    return {source_of(box, plane, 0),
            work.source_rows,
            list_rows(work, plane, band),
            work.plans[plane_index],
            plane.zero_point,
            work.tile,
            tiling_.pitch};
  }

  // Finishes rows of `tile`, one for each of the cells, into the output from `channel` and `y` on.
  DownJob output_job(const Box& box, const float* tile, std::span<const Cell> cells,
                     const Tap* taps, std::int64_t channel, std::int64_t y) const {
    const bool by_cell = lanes_ == Lanes::CHANNELS;
    return {.tile = tile,
            .pitch = tiling_.pitch,
            .cells = cells.data(),
            .cell_count = std::ssize(cells),
            .taps = taps,
            .lanes = stored_lanes(),
            .coverage = box.whole_columns || by_cell ? nullptr : box.work.coverage,
            .levels = levels_.from(channel, lanes_ != Lanes::COLUMNS),
            .zero_point = static_cast<float>(output_.quantization.zero_point()),
            .to = output_of(box, channel, y),
            .to_pitch = output_.strides[by_cell ? 3 : 2]};
  }

  // Cells that pass the rows of a tile on unchanged, with the coverage of `cells` times `share`.
  static std::span<const Cell> copies_of(const Box& box, std::span<const Cell> cells, float share) {
    for (std::int32_t i = 0; i < std::ssize(cells); ++i) {
      box.work.copies[i] = {i, 1, cells[i].coverage * share};
    }
    return {box.work.copies, cells.size()};
  }

  void run_band(const Box& box, Range band) const {
    const std::span cells(box.work.rows + band.begin, band.size());
    AcrossJob across = across_job(box, 0, band);
    for (std::int64_t channel = 0; channel < output_.shape[1]; channel += tiling_.channels) {
      across.source = source_of(box, source_.planes[0], channel);
      stages_.fold_across(across);
      stages_.fold_down(
          output_job(box, across.tile, cells, box.work.tile_taps, channel, band.begin));
    }
  }

  void run_color_band(const Box& box, Range band) const {
    const Workspace& work = box.work;
    const std::span cells(work.rows + band.begin, band.size());
    float* const* tiles = work.color_tiles;
    for (int plane = 0; plane < 3; ++plane) {
      stages_.fold_across(across_job(box, plane, band));
      fold_to_floats_({work.tile,
                       tiling_.pitch,
                       cells.data(),
                       band.size(),
                       work.tile_taps,
                       tiling_.pitch - kernels_.lanes,
                       nullptr,
                       {},
                       0,
                       tiles[plane],
                       tiling_.pitch});
    }
    kernels_.convert_color({*source_.color,
                            {tiles[0], tiles[1], tiles[2]},
                            band.size() * tiling_.pitch,
                            work.interleaved});
    const std::span<const Cell> copies = copies_of(box, cells, 1);
    if (lanes_ == Lanes::PIXELS) {
      DownJob job = output_job(box, work.interleaved, copies, copy_taps_.data(), 0, band.begin);
      job.pitch *= 3;
      return stages_.fold_down(job);
    }
    for (int c = 0; c < 3; ++c) {
      stages_.fold_down(output_job(box, tiles[c], copies, copy_taps_.data(), c, band.begin));
    }
  }

  void run_row_of_channels(const Box& box, std::int64_t y) const {
    const Workspace& work = box.work;
    const Plane& plane = source_.planes[0];
    const Cell row = work.rows[y];
    const std::int64_t width = output_.shape[3];
    ChannelsJob job{source_of(box, plane, 0),
                    plane.row_stride,
                    plane.pixel_stride,
                    tiling_.lanes,
                    plane.zero_point,
                    work.row_taps + row.first,
                    row.count,
                    work.columns,
                    width,
                    work.column_taps,
                    static_cast<float*>(output_of(box, 0, y)),
                    output_.strides[3]};
    const bool needs_no_finish = output_.type == DataType::F32 && levels_.keeps_values() &&
                                 box.whole_columns && row.coverage == 1;
    if (needs_no_finish) return stages_.fold_channels(job);

    job.to = work.tile;
    job.pitch = tiling_.pitch;
    for (std::int64_t x = 0; x < width; x += job.cell_count) {
      job.cells = work.columns + x;
      job.cell_count = std::min(tiling_.tile_rows, width - x);
      if (row.count > 0) stages_.fold_channels(job);
      const auto copies = copies_of(box, {job.cells, job.cells + job.cell_count}, row.coverage);
      DownJob finish = output_job(box, work.tile, copies, copy_taps_.data(), 0, y);
      finish.to = output_of(box, 0, y, x);
      stages_.fold_down(finish);
    }
  }

  const void* source_of(const Box& box, const Plane& plane, std::int64_t channel) const {
    const std::int64_t at =
        plane.offset + box.image * plane.image_stride + channel * plane.channel_stride;
    return (box.call.inputs[plane.input] + at * std::int64_t(size_of(source_.type))).as<void>();
  }

  void* output_of(const Box& box, std::int64_t channel, std::int64_t y, std::int64_t x = 0) const {
    const Strides& strides = output_.strides;
    const std::int64_t at =
        box.index * strides[0] + channel * strides[1] + y * strides[2] + x * strides[3];
    return (box.call.outputs[0] + at * std::int64_t(size_of(output_.type))).as<void>();
  }

  sampling::Resampling resampling_;
  const sampling::Source& source_;
  TensorInfo output_;
  Lanes lanes_;
  Kernels kernels_;
  Stages stages_;
  void (*fold_to_floats_)(const DownJob&);
  Tiling tiling_;
  LevelTable levels_;
  std::size_t workspace_bytes_;
  std::vector<ColumnPlanner> planners_;  // Per plane.
  std::vector<Tap> copy_taps_;
};

}  // namespace

std::unique_ptr<IFunction> make_resampler(sampling::Resampling resampling, const TensorInfo& output,
                                          Lanes lanes, const Device& device) {
  return std::make_unique<Resampler>(std::move(resampling), output, lanes,
                                     kernels<Kernels>(device.isa));
}

}  // namespace weft::cpu::resample

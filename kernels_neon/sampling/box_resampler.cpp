#include "kernels_neon/sampling/box_resampler.hpp"

namespace weft::cpu::resample {

BoxResampler::BoxResampler(sampling::Resampling resampling, TensorInfo output, Lanes lanes,
                           const Kernels& kernels)
    : resampling_(std::move(resampling)),
      output_(std::move(output)),
      lanes_(lanes),
      kernels_(kernels),
      stages_(kernels.stages(source().type, output_.type, resampling_.fold)),
      fold_to_floats_(kernels.stages(source().type, DataType::F32, resampling_.fold).fold_down),
      tiling_(tiling_for(resampling_, output_.shape, lanes, kernels.lanes)),
      levels_(resampling_.levels, std::max(stored_lanes(), source().shape[1]) + kernels.lanes) {
  for (const sampling::Plane& plane : source().planes) {
    row_shapes_.push_back(row_shape(kernels, source(), plane, tiling_.channels));
  }
  for (std::int32_t row = 0; row < tiling_.tile_rows; ++row) copy_taps_.push_back({row, 1});
}

Workspace BoxResampler::workspace(std::byte* memory) const {
  return lay_out_workspace(memory, resampling_, output_.shape, lanes_, tiling_, kernels_.lanes);
}

void BoxResampler::run(Box& box, std::int64_t index, Range rows) const {
  place(box, index);
  if (lanes_ != Lanes::CHANNELS) return run_in_bands(box, rows);
  for (std::int64_t y = rows.begin; y < rows.end; ++y) run_row_of_channels(box, y);
}

std::int64_t BoxResampler::stored_lanes() const {
  return lanes_ == Lanes::PIXELS ? output_.shape[1] * output_.shape[3] : tiling_.lanes;
}

const void* BoxResampler::source_of(const Box& box, std::size_t plane, std::int64_t channel) const {
  const sampling::Plane& from = source().planes[plane];
  const std::int64_t at =
      from.offset + box.image * from.image_stride + channel * from.channel_stride;
  return (box.inputs[from.input] + at * std::int64_t(size_of(source().type))).as<void>();
}

void* BoxResampler::output_of(const Box& box, std::int64_t channel, std::int64_t y,
                              std::int64_t x) const {
  const Strides& strides = output_.strides;
  const std::int64_t at = channel * strides[1] + y * strides[2] + x * strides[3];
  return (box.output + at * std::int64_t(size_of(output_.type))).as<void>();
}

void BoxResampler::place(Box& box, std::int64_t index) const {
  const Workspace& work = box.work;
  const std::span columns(work.columns, output_.shape[3]);
  const auto image = resampling_.place(box.inputs, index, {work.rows, work.row_taps},
                                       {work.columns, work.column_taps});
  if (!image) {
    std::fill_n(work.rows, output_.shape[2], Cell{});
    std::ranges::fill(columns, Cell{});
  }
  box.image = image.value_or(0);
  box.whole_columns = std::ranges::all_of(columns, [](Cell cell) { return cell.coverage == 1; });
}

DownJob BoxResampler::output_job(const Box& box, const float* tile, std::span<const Cell> cells,
                                 const Tap* taps, std::int64_t channel, void* to) const {
  const bool by_cell = lanes_ == Lanes::CHANNELS;
  return {.tile = tile,
          .pitch = tiling_.pitch,
          .cells = cells.data(),
          .cell_count = std::ssize(cells),
          .taps = taps,
          .lanes = stored_lanes(),
          .coverage = box.whole_columns || by_cell ? nullptr : box.work.coverage,
          .levels = levels_.from(box.first_channel + channel, lanes_ != Lanes::COLUMNS),
          .zero_point = static_cast<float>(output_.quantization.zero_point()),
          .to = to,
          .to_pitch = output_.strides[by_cell ? 3 : 2]};
}

std::span<const Cell> BoxResampler::copies_of(const Box& box, std::span<const Cell> cells,
                                              float share) {
  for (std::int32_t i = 0; i < std::ssize(cells); ++i) {
    box.work.copies[i] = {i, 1, cells[i].coverage * share};
  }
  return {box.work.copies, cells.size()};
}

// A staged box needs its destination once it is whole; a row's share of that is asked for with each
// row. Otherwise the next row is needed soonest.
std::uintptr_t BoxResampler::upcoming_output(const Box& box, std::int64_t y) const {
  const bool is_staged = box.destination.as<void>() != box.output.as<void>();
  return reinterpret_cast<std::uintptr_t>(box.destination.as<void>()) +
         (is_staged ? y : y + 1) * output_.strides[2] * size_of(output_.type);
}

void BoxResampler::run_row_of_channels(const Box& box, std::int64_t y) const {
  const Workspace& work = box.work;
  const sampling::Plane& plane = source().planes[0];
  const Cell row = work.rows[y];
  const std::int64_t width = output_.shape[3];
  const bool is_final = output_.type == DataType::F32 && levels_.keeps_values() &&
                        box.whole_columns && row.coverage == 1;
  ChannelsJob job{.source = source_of(box, 0, 0),
                  .row_stride = plane.row_stride,
                  .pixel_stride = plane.pixel_stride,
                  .channels = tiling_.lanes,
                  .zero_point = plane.zero_point,
                  .row_taps = work.row_taps + row.first,
                  .row_tap_count = row.count,
                  .cells = work.columns,
                  .cell_count = width,
                  .taps = work.column_taps,
                  .to = is_final ? static_cast<float*>(output_of(box, 0, y, 0)) : work.tile,
                  .pitch = is_final ? output_.strides[3] : tiling_.pitch,
                  .upcoming = upcoming_output(box, y)};
  if (is_final) return stages_.fold_channels(job);

  for (std::int64_t x = 0; x < width; x += job.cell_count) {
    job.cells = work.columns + x;
    job.cell_count = std::min(tiling_.tile_rows, width - x);
    if (row.count > 0) stages_.fold_channels(job);
    const auto copies = copies_of(box, {job.cells, job.cells + job.cell_count}, row.coverage);
    stages_.fold_down(
        output_job(box, work.tile, copies, copy_taps_.data(), 0, output_of(box, 0, y, x)));
  }
}

}  // namespace weft::cpu::resample

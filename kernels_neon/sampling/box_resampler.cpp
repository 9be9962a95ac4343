#include "kernels_neon/sampling/box_resampler.hpp"

namespace weft::cpu::resample {
namespace {

// The output rows of many channels that are written at once.
constexpr std::int64_t kMostStreams = 8;

// How many of the first `rows` are whole and mix the same source rows.
std::int64_t count_rows_alike(const BoxPlan& plan, Range rows) {
  const auto taps_of = [&](std::int64_t y) {
    return std::span(plan.row_taps + plan.rows[y].first, plan.rows[y].count);
  };
  std::int64_t y = rows.begin + 1;
  while (y < std::min(rows.end, rows.begin + kMostStreams) && plan.rows[y].coverage == 1 &&
         std::ranges::equal(taps_of(y), taps_of(rows.begin), {}, &Tap::pixel, &Tap::pixel)) {
    ++y;
  }
  return y - rows.begin;
}

}  // namespace

BoxResampler::BoxResampler(sampling::Resampling resampling, TensorInfo output, Lanes lanes,
                           const Kernels& kernels)
    : resampling_(std::move(resampling)),
      output_(std::move(output)),
      kernels_(kernels),
      stages_(kernels.stages(source().type, output_.type, resampling_.fold)),
      fold_to_floats_(kernels.stages(source().type, DataType::F32, resampling_.fold).fold_down),
      tiling_(tiling_for(resampling_, output_.shape, lanes, kernels.lanes)),
      levels_(resampling_.levels, std::max(stored_lanes(), source().shape[1]) + kernels.lanes),
      may_slide_(source().type == DataType::F32 && output_.type == DataType::F32 &&
                 resampling_.fold == sampling::Fold::WEIGHTED_SUM &&
                 resampling_.column_limits.per_cell <= 2 && levels_.keeps_values()) {
  for (const sampling::Plane& plane : source().planes) {
    row_shapes_.push_back(row_shape(kernels, source(), plane, tiling_.channels));
  }
  for (std::int32_t row = 0; row < tiling_.tile_rows; ++row) copy_taps_.push_back({row, 1});
  if (!resampling_.takes_whole_images || output_.count() == 0) return;
  Arrays sizes;
  lay_out_plan(sizes, resampling_, output_.shape, tiling_);
  fixed_memory_ = HostMemory(sizes.bytes);
  Arrays arrays{fixed_memory_.data()};
  place({}, 0, fixed_plan_.emplace(lay_out_plan(arrays, resampling_, output_.shape, tiling_)));
}

BoxResampler::Box BoxResampler::box_in(Arrays& arrays) const {
  return {.plan = fixed_plan_ ? *fixed_plan_
                              : lay_out_plan(arrays, resampling_, output_.shape, tiling_),
          .work = lay_out_workspace(arrays, resampling_, tiling_)};
}

void BoxResampler::run(Box& box, std::int64_t index, Range rows) const {
  box.image = fixed_plan_ ? index : place(box.inputs, index, box.plan);
  while (rows.begin < rows.end) {
    if (!box.takes(rows.begin)) {
      ++rows.begin;
    } else if (tiling_.kind == Lanes::CHANNELS) {
      rows.begin = run_channels(box, rows);
    } else if (const std::int64_t next = slide_band(box, rows); next > rows.begin) {
      rows.begin = next;
    } else {
      rows.begin = source().color ? run_color_band(box, rows) : run_band(box, rows);
    }
  }
}

std::int64_t BoxResampler::stored_lanes() const {
  return tiling_.kind == Lanes::PIXELS ? output_.shape[1] * output_.shape[3] : tiling_.lanes;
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

std::int64_t BoxResampler::place(std::span<const Buffer> inputs, std::int64_t index,
                                 BoxPlan& plan) const {
  const std::span columns(plan.columns, output_.shape[3]);
  const auto image = resampling_.place(inputs, index, {plan.rows, plan.row_taps},
                                       {plan.columns, plan.column_taps});
  if (!image) {
    std::fill_n(plan.rows, output_.shape[2], Cell{});
    std::ranges::fill(columns, Cell{});
  }
  plan.whole_columns = std::ranges::all_of(columns, [](Cell cell) { return cell.coverage == 1; });
  if (tiling_.kind != Lanes::CHANNELS) plan_fetches(plan);
  return image.value_or(0);
}

DownJob BoxResampler::output_job(const Box& box, const float* tile, std::span<const Cell> cells,
                                 const Tap* taps, std::int64_t channel, void* to) const {
  const bool by_cell = tiling_.kind == Lanes::CHANNELS;
  return {.tile = tile,
          .pitch = tiling_.pitch,
          .cells = cells.data(),
          .cell_count = std::ssize(cells),
          .taps = taps,
          .lanes = stored_lanes(),
          .coverage = box.plan.whole_columns || by_cell ? nullptr : box.plan.coverage,
          .levels = levels_.from(box.first_channel + channel, tiling_.kind != Lanes::COLUMNS),
          .zero_point = static_cast<float>(output_.quantization.zero_point()),
          .to = to,
          .to_pitch = output_.strides[by_cell ? 3 : 2],
          .streams = box.streams};
}

std::span<const Cell> BoxResampler::copies_of(const Box& box, std::span<const Cell> cells,
                                              float share) {
  for (std::int32_t i = 0; i < std::ssize(cells); ++i) {
    box.work.copies[i] = {i, 1, cells[i].coverage * share};
  }
  return {box.work.copies, cells.size()};
}

std::int64_t BoxResampler::count_sliding_rows(const Box& box, Range rows, std::int64_t most) const {
  if (!may_slide_ || !box.plan.whole_columns || box.streams) return 0;
  const auto slides = [&](std::int64_t y) {
    const Cell row = box.plan.rows[y];
    const Tap* const taps = box.plan.row_taps + row.first;
    return row.count == 2 && row.coverage == 1 && taps[1].pixel == taps[0].pixel + 1;
  };
  std::int64_t y = rows.begin;
  while (y < std::min(rows.end, rows.begin + most) && slides(y) && box.takes(y)) ++y;
  return y - rows.begin;
}

std::int64_t BoxResampler::run_channels(const Box& box, Range rows) const {
  const std::int64_t y = rows.begin;
  const Workspace& work = box.work;
  const sampling::Plane& plane = source().planes[0];
  const Cell row = box.plan.rows[y];
  const std::int64_t width = output_.shape[3];
  const bool is_final = output_.type == DataType::F32 && levels_.keeps_values() &&
                        box.plan.whole_columns && row.coverage == 1;
  ChannelsJob job{.source = source_of(box, 0, 0),
                  .row_stride = plane.row_stride,
                  .pixel_stride = plane.pixel_stride,
                  .channels = tiling_.lanes,
                  .zero_point = plane.zero_point,
                  .row_taps = box.plan.row_taps + row.first,
                  .row_tap_count = row.count,
                  .row_count = 1,
                  .cells = box.plan.columns,
                  .cell_count = width,
                  .taps = box.plan.column_taps,
                  .to = is_final ? static_cast<float*>(output_of(box, 0, y, 0)) : work.tile,
                  .pitch = is_final ? output_.strides[3] : tiling_.pitch,
                  .row_pitch = output_.strides[2]};
  if (const std::int64_t sliding = count_sliding_rows(box, rows, kMostStreams); sliding > 1) {
    job.row_count = sliding;
    kernels_.slide_channels(job);
    return y + sliding;
  }
  const bool by_lines = source().type == DataType::F32 && row.count <= 2 &&
                        resampling_.fold == sampling::Fold::WEIGHTED_SUM;
  const auto fold = by_lines ? kernels_.fold_channel_lines : stages_.fold_channels;
  if (is_final) {
    // Several rows at once stream slowly, and rows of one tap have no arithmetic to share.
    if (by_lines && (!box.streams || row.count != 1))
      job.row_count = count_rows_alike(box.plan, rows);
    job.streams = box.streams && job.row_count == 1;
    fold(job);
    return y + job.row_count;
  }

  for (std::int64_t x = 0; x < width; x += job.cell_count) {
    job.cells = box.plan.columns + x;
    job.cell_count = std::min(tiling_.tile_rows, width - x);
    if (row.count > 0) fold(job);
    const auto copies = copies_of(box, {job.cells, job.cells + job.cell_count}, row.coverage);
    stages_.fold_down(
        output_job(box, work.tile, copies, copy_taps_.data(), 0, output_of(box, 0, y, x)));
  }
  return y + 1;
}

}  // namespace weft::cpu::resample

// With cells as lanes, a box is done in bands of output rows: the source rows of a band are folded
// along x into a tile, once each, and the tile is folded along y into the output.
#include "kernels_neon/sampling/box_resampler.hpp"

namespace weft::cpu::resample {
namespace {

// As many of `rows` as a tile of `room` rows holds, even if they share no source row.
Range next_band(const Cell* cells, Range rows, std::int64_t room) {
  std::int64_t end = rows.begin;
  for (; end < rows.end; ++end) {
    room -= std::max(cells[end].count, 1);
    if (room < 0) break;
  }
  return {rows.begin, end};
}

std::int64_t end_of(const Cell& cell) { return cell.first + cell.count; }

std::int64_t row_offset(const sampling::Plane& plane, Tap tap) {
  return (tap.pixel >> plane.row_shift) * plane.row_stride;
}

// Lists the rows of `plane` that `band` reads, gives each a row of the tile, and counts them. The
// band ends early where a tile of `room` rows is full.
std::int64_t list_rows(const BoxResampler::Box& box, const sampling::Plane& plane, Range& band,
                       std::int64_t room) {
  const Tap* const taps = box.plan.row_taps;
  std::int64_t* const rows = box.work.source_rows;
  std::int64_t count = 0;
  std::int64_t recent = 0;  // Taps are in order, so shared rows are those of the cell before.
  for (std::int64_t y = band.begin; y < band.end; ++y) {
    const Cell cell = box.plan.rows[y];
    const std::int64_t before = count;
    for (std::int64_t i = cell.first, slot = recent; i < end_of(cell); ++i) {
      const std::int64_t row = row_offset(plane, taps[i]);
      while (slot < count && rows[slot] != row) ++slot;
      if (slot == room) {
        band.end = y;
        count = before;
        break;
      }
      if (slot == count) rows[count++] = row;
      if (i == cell.first) recent = slot;
      box.work.tile_taps[i] = {static_cast<std::int32_t>(slot), taps[i].weight};
    }
  }
  for (; count % kRowsAtOnce != 0; ++count) rows[count] = rows[count - 1];
  return count;
}

}  // namespace

void BoxResampler::plan_fetches(BoxPlan& plan) const {
  const std::span columns(plan.columns, output_.shape[3]);
  for (std::size_t plane = 0; plane < row_shapes_.size(); ++plane) {
    plan_columns(row_shapes_[plane], columns, plan.column_taps, plan.unplanned,
                 plan.fetches[plane]);
  }
  if (plan.whole_columns) return;
  const std::int64_t repeats = stored_lanes() / output_.shape[3];
  float* next = plan.coverage;
  for (const Cell& cell : columns) next = std::fill_n(next, repeats, cell.coverage);
}

// The rows to prefetch are the next band's.
AcrossJob BoxResampler::across_job(const Box& box, std::size_t plane, Range& band) const {
  const sampling::Plane& from = source().planes[plane];
  const Workspace& work = box.work;
  const std::int64_t count = list_rows(box, from, band, tiling_.tile_rows);
  const std::int64_t last_tap = end_of(box.plan.rows[output_.shape[2] - 1]) - 1;
  for (int i = 0; i < kRowsAtOnce && count > 0; ++i) {
    const std::int64_t tap = std::min(end_of(box.plan.rows[band.end - 1]) + i, last_tap);
    work.source_rows[count + i] = row_offset(from, box.plan.row_taps[tap]);
  }
  return {.source = source_of(box, plane, 0),
          .rows = work.source_rows,
          .row_count = count,
          .columns = box.plan.fetches[plane],
          .zero_point = from.zero_point,
          .tile = work.tile,
          .pitch = tiling_.pitch};
}

// Where a source row serves two output rows or more, a tile is as fast. Measured on Zen 5.
std::int64_t BoxResampler::slide_band(const Box& box, Range rows) const {
  constexpr std::int64_t kMostRows = 32;
  const Columns& columns = box.plan.fetches[0];
  const bool has_kernel =
      kernels_.slide_fetches != nullptr && columns.stretch_bytes == kernels_.max_stretch_bytes;
  const std::int64_t count = has_kernel ? count_sliding_rows(box, rows, kMostRows) : 0;
  if (count == 0 || columns.fetches[columns.fetch_count - 1].resumes) return rows.begin;
  const Tap* const taps = box.plan.row_taps + box.plan.rows[rows.begin].first;
  if (2 * std::abs(taps[2 * count - 2].pixel - taps[0].pixel) <= count) return rows.begin;

  for (std::int64_t channel = 0; channel < output_.shape[1]; channel += tiling_.channels) {
    kernels_.slide_fetches({.source = static_cast<const float*>(source_of(box, 0, channel)),
                            .row_stride = source().planes[0].row_stride,
                            .row_taps = taps,
                            .row_count = count,
                            .columns = columns,
                            .to = static_cast<float*>(output_of(box, channel, rows.begin, 0)),
                            .lanes = stored_lanes(),
                            .row_pitch = output_.strides[2]});
  }
  return rows.begin + count;
}

std::int64_t BoxResampler::run_band(const Box& box, Range rows) const {
  const Workspace& work = box.work;
  Range band = rows;
  const std::int64_t channels = output_.shape[1];
  AcrossJob across = across_job(box, 0, band);
  const std::span cells(box.plan.rows + band.begin, band.size());
  // With many planes, the next plane's rows are needed sooner.
  for (int i = 0; i < kRowsAtOnce && across.row_count > 0 && channels > kFewChannels; ++i) {
    work.source_rows[across.row_count + i] =
        work.source_rows[i] + source().planes[0].channel_stride;
  }
  for (std::int64_t channel = 0; channel < channels; channel += tiling_.channels) {
    across.source = source_of(box, 0, channel);
    stages_.fold_across(across);
    stages_.fold_down(output_job(box, work.tile, cells, work.tile_taps, channel,
                                 output_of(box, channel, band.begin, 0)));
  }
  return band.end;
}

std::int64_t BoxResampler::run_color_band(const Box& box, Range rows) const {
  const Workspace& work = box.work;
  Range band = next_band(box.plan.rows, rows, tiling_.tile_rows);
  const std::span cells(box.plan.rows + band.begin, band.size());
  float* const* tiles = work.color_tiles;
  const std::int64_t pitch = tiling_.pitch;
  for (int plane = 0; plane < 3; ++plane) {
    stages_.fold_across(across_job(box, plane, band));
    fold_to_floats_({.tile = work.tile,
                     .pitch = pitch,
                     .cells = cells.data(),
                     .cell_count = band.size(),
                     .taps = work.tile_taps,
                     .lanes = pitch - kernels_.lanes,
                     .coverage = nullptr,
                     .levels = {},
                     .zero_point = 0,
                     .to = tiles[plane],
                     .to_pitch = pitch});
  }
  kernels_.convert_color(
      {*source().color, {tiles[0], tiles[1], tiles[2]}, band.size() * pitch, work.interleaved});

  const std::span<const Cell> copies = copies_of(box, cells, 1);
  const auto finish = [&](const float* tile, std::int64_t tile_pitch, int channel) {
    DownJob job = output_job(box, tile, copies, copy_taps_.data(), channel,
                             output_of(box, channel, band.begin, 0));
    job.pitch = tile_pitch;
    stages_.fold_down(job);
  };
  if (tiling_.kind == Lanes::PIXELS) {
    finish(work.interleaved, 3 * pitch, 0);
  } else {
    for (int channel = 0; channel < 3; ++channel) finish(tiles[channel], pitch, channel);
  }
  return band.end;
}

}  // namespace weft::cpu::resample

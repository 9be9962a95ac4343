#include "kernels_neon/sampling/column_plan.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "compute/footprint.hpp"

namespace weft::cpu::resample {
namespace {

constexpr int kMaxVectorLanes = 16;

Range hull(Range a, Range b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

// The taps of one channel of one cell.
struct Lane {
  std::span<const Tap> taps;
  std::int64_t offset;
};

// Gathers neighbouring lanes into a fetch for as long as one vector and one stretch hold them.
class Planner {
 public:
  Planner(const RowShape& row, Columns& columns)
      : row_(row), columns_(columns), term_(columns.terms) {}

  // Plans the next piece of each cell, and leaves in `rest` what remains. Gives whether any does.
  bool sweep(std::span<const Cell> cells, const Tap* taps, Cell* rest) {
    bool is_unfinished = false;
    for (const Cell cell : cells) {
      const std::span<const Tap> piece =
          first_piece({taps + cell.first, taps + cell.first + cell.count});
      const auto taken = static_cast<std::int32_t>(piece.size());
      *rest++ = {cell.first + taken, cell.count - taken, 0};
      is_unfinished |= taken < cell.count;
      add_cell(piece);
    }
    flush();
    position_ = 0;
    resumes_ = true;
    return is_unfinished;
  }

 private:
  std::span<const Tap> first_piece(std::span<const Tap> taps) const {
    if (taps.empty() || reach_of(taps).size() <= row_.longest_piece) return taps;
    std::size_t count = 1;
    while (reach_of(taps.first(count + 1)).size() <= row_.longest_piece) ++count;
    return taps.first(count);
  }

  void add_cell(std::span<const Tap> taps) {
    if (taps.empty()) {
      flush();
      position_ += row_.channels;
      return;
    }
    const Range reach = reach_of(taps);
    for (std::int64_t channel = 0; channel < row_.channels; ++channel) {
      add_lane({taps, channel * row_.channel_stride}, reach);
    }
  }

  void flush() {
    if (count_ == 0) return;
    const std::int64_t start = std::min(reach_.begin, row_.last_start);
    const std::int64_t width = row_.vector_lanes;
    for (std::int64_t i = 0; i < width; ++i) {
      const Lane lane = i < count_ ? lanes_[i] : Lane{};
      std::int32_t* entry = term_ + i;
      for (const Tap tap : lane.taps) {
        entry[0] = static_cast<std::int32_t>(offset_of(tap) + lane.offset - start);
        entry[width] = std::bit_cast<std::int32_t>(tap.weight);
        entry += 2 * width;
      }
      for (std::size_t term = lane.taps.size(); term < terms_; ++term, entry += 2 * width) {
        entry[0] = -1;
        entry[width] = std::bit_cast<std::int32_t>(-0.0F);
      }
    }
    columns_.fetches[columns_.fetch_count++] = {start, position_, static_cast<std::int32_t>(terms_),
                                                resumes_};
    term_ += terms_ * 2 * width;
    position_ += std::exchange(count_, 0);
    terms_ = 0;
  }

  std::int64_t offset_of(Tap tap) const {
    return (tap.pixel >> row_.pixel_shift) * row_.pixel_stride;
  }

  Range reach_of(std::span<const Tap> taps) const {
    const std::int64_t first = offset_of(taps.front());
    const std::int64_t last = offset_of(taps.back());
    return {std::min(first, last), std::max(first, last) + 1};
  }

  // `reach` is that of the lane's taps.
  void add_lane(const Lane& lane, Range reach) {
    reach = {reach.begin + lane.offset, reach.end + lane.offset};
    const Range joined = hull(reach_, reach);
    if (count_ == row_.vector_lanes || joined.size() > row_.stretch) flush();
    reach_ = count_ == 0 ? reach : joined;
    terms_ = std::max(terms_, lane.taps.size());
    lanes_[count_++] = lane;
  }

  const RowShape row_;
  Columns& columns_;
  std::int32_t* term_;
  std::int64_t position_ = 0;  // Of the first lane held.
  Lane lanes_[kMaxVectorLanes];
  std::int64_t count_ = 0;
  std::size_t terms_ = 0;
  Range reach_ = {0, 0};
  bool resumes_ = false;
};

}  // namespace

RowShape row_shape(const Kernels& kernels, const sampling::Source& source,
                   const sampling::Plane& plane, std::int64_t channels) {
  const auto size = static_cast<std::int64_t>(size_of(source.type));
  const TensorInfo row{DataType::U8, {ceil_div(source.shape[3], 1 << plane.pixel_shift), channels}};
  const Range elements = footprint(row.with_strides({plane.pixel_stride, plane.channel_stride}));
  const std::int64_t stretch = std::min(elements.size(), kernels.max_stretch_bytes / size);
  return {.pixel_stride = plane.pixel_stride,
          .pixel_shift = plane.pixel_shift,
          .channel_stride = plane.channel_stride,
          .channels = channels,
          .vector_lanes = kernels.lanes,
          .stretch = stretch,
          .longest_piece = stretch == elements.size() ? stretch : stretch / 2,
          .stretch_bytes = stretch * size,
          .last_start = elements.end - stretch};
}

void plan_columns(const RowShape& row, std::span<const Cell> cells, const Tap* taps, Cell* rest,
                  Columns& columns) {
  columns.fetch_count = 0;
  columns.stretch_bytes = row.stretch_bytes;
  Planner planner(row, columns);
  while (planner.sweep(cells, taps, rest)) cells = {rest, cells.size()};
}

}  // namespace weft::cpu::resample

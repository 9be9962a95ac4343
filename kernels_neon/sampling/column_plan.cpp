#include "kernels_neon/sampling/column_plan.hpp"

#include <algorithm>
#include <bit>

#include "compute/footprint.hpp"

namespace weft::cpu::resample {
namespace {

constexpr int kMaxVectorLanes = 16;
constexpr std::int64_t kMaxTerms = 1 << 14;  // Fits `Fetch::terms`.

Range hull(Range a, Range b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

}  // namespace

// Gathers neighbouring lanes for as long as one vector and one stretch hold them.
class ColumnPlanner::Writer {
 public:
  Writer(const ColumnPlanner& planner, Columns& columns)
      : planner_(planner), columns_(columns), term_(columns.terms) {}

  void add(std::int64_t position, const Lane& lane) {
    if (lane.count == 0) return flush();
    const Range reach = planner_.reach_of(lane);
    if (reach.size() > planner_.stretch_ || lane.count > kMaxTerms) return split(position, lane);
    if (count_ == planner_.vector_lanes_ || hull(reach_, reach).size() > planner_.stretch_) flush();
    hold(position, lane, reach);
  }

  void flush(bool resumes = false) {
    if (count_ == 0) return;
    const std::int64_t start = std::min(reach_.begin, planner_.row_.end - planner_.stretch_);
    const std::int64_t width = planner_.vector_lanes_;
    for (std::int64_t term = 0; term < terms_; ++term, term_ += 2 * width) {
      for (std::int64_t i = 0; i < width; ++i) {
        const bool used = i < count_ && term < lanes_[i].count;
        term_[i] = used ? planner_.offset_of(lanes_[i], term) - start : -1;
        term_[width + i] = used ? std::bit_cast<std::int32_t>(lanes_[i].taps[term].weight) : 0;
      }
    }
    columns_.fetches[columns_.fetch_count++] = {start, static_cast<std::int32_t>(position_),
                                                static_cast<std::int16_t>(terms_), resumes};
    count_ = terms_ = 0;
  }

 private:
  void hold(std::int64_t position, const Lane& lane, Range reach) {
    if (count_ == 0) position_ = position;
    reach_ = count_ == 0 ? reach : hull(reach_, reach);
    terms_ = std::max(terms_, lane.count);
    lanes_[count_++] = lane;
  }

  // A lane that no stretch holds is folded piece by piece.
  void split(std::int64_t position, const Lane& lane) {
    flush();
    for (std::int64_t done = 0; done < lane.count;) {
      Lane piece{lane.taps + done, 1, lane.offset};
      while (done + piece.count < lane.count && piece.count < kMaxTerms &&
             planner_.reach_of({piece.taps, piece.count + 1, piece.offset}).size() <=
                 planner_.stretch_) {
        ++piece.count;
      }
      hold(position, piece, planner_.reach_of(piece));
      flush(done > 0);
      done += piece.count;
    }
  }

  const ColumnPlanner& planner_;
  Columns& columns_;
  std::int32_t* term_;
  Lane lanes_[kMaxVectorLanes];
  std::int64_t count_ = 0;
  std::int64_t position_ = 0;
  std::int64_t terms_ = 0;
  Range reach_ = {0, 0};
};

ColumnPlanner::ColumnPlanner(const Kernels& kernels, const sampling::Source& source,
                             const sampling::Plane& plane, std::int64_t channels)
    : plane_(plane), channels_(channels), vector_lanes_(kernels.lanes) {
  const auto size = static_cast<std::int64_t>(size_of(source.type));
  const TensorInfo row{DataType::U8, {ceil_div(source.shape[3], 1 << plane.pixel_shift), channels}};
  row_ = footprint(row.with_strides({plane.pixel_stride, plane.channel_stride}));
  stretch_ = std::min(row_.size(), kernels.max_stretch_bytes / size);
  stretch_bytes_ = stretch_ * size;
}

Range ColumnPlanner::reach_of(const Lane& lane) const {
  const std::int64_t first = offset_of(lane, 0);
  const std::int64_t last = offset_of(lane, lane.count - 1);
  return {std::min(first, last), std::max(first, last) + 1};
}

void ColumnPlanner::plan(std::span<const Cell> cells, const Tap* taps, Columns& columns) const {
  columns.fetch_count = 0;
  columns.stretch_bytes = stretch_bytes_;
  Writer writer(*this, columns);
  std::int64_t position = 0;
  for (const Cell& cell : cells) {
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      writer.add(position++, {taps + cell.first, cell.count, channel * plane_.channel_stride});
    }
  }
  writer.flush();
}

}  // namespace weft::cpu::resample

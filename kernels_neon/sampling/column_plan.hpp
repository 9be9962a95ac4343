// Turns the cells along x into the fetches and terms that `fold_across` runs on every row of a box.
#pragma once

#include <span>

#include "compute/arithmetic.hpp"
#include "compute/sampling/resampling.hpp"
#include "kernels_neon/sampling/resample_kernels.hpp"

namespace weft::cpu::resample {

class ColumnPlanner {
 public:
  // Each cell fills `channels` neighbouring lanes, with that many channels of the plane.
  ColumnPlanner(const Kernels& kernels, const sampling::Source& source,
                const sampling::Plane& plane, std::int64_t channels);

  // `columns` has room for one fetch and one term per tap and channel.
  void plan(std::span<const Cell> cells, const Tap* taps, Columns& columns) const;

 private:
  // Taps of one channel.
  struct Lane {
    const Tap* taps;
    std::int64_t count;
    std::int64_t offset;
  };
  class Writer;

  std::int64_t offset_of(const Lane& lane, std::int64_t tap) const {
    return lane.offset + (lane.taps[tap].pixel >> plane_.pixel_shift) * plane_.pixel_stride;
  }
  Range reach_of(const Lane& lane) const;

  sampling::Plane plane_;
  std::int64_t channels_;
  std::int64_t vector_lanes_;
  Range row_;  // The elements that a fetch may read.
  std::int64_t stretch_;
  std::int64_t stretch_bytes_;
};

}  // namespace weft::cpu::resample

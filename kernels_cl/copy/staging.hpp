// How copy_staged.cl sees a tile: as a few runs of bytes on each side, laid end to end.
//
// A run's place is as far past an aligned one as its offset from the tile's corner is, so aligned
// pieces move as they are. The corner's own distance from alignment, its *skew*, differs from tile
// to tile; the kernel adds it to every place, and each run has room for that.
#pragma once

#include "kernels_cl/copy/tiling.hpp"

namespace weft::opencl {

// What one load reads.
inline constexpr std::int64_t kChunkBytes = 16;
// One that is written in parts costs a GPU a read.
inline constexpr std::int64_t kSectorBytes = 32;
// A work-item's share of the places on each side.
inline constexpr std::int64_t kItemBytes = 32;

// What one store writes.
constexpr std::int64_t word_bytes(std::int64_t unit) { return unit < 4 ? 4 : unit; }

class StagedSide {
 public:
  struct Run {
    Range offsets;
    std::int64_t place;
  };

  // `offsets` ascend, and each may be shifted by up to `skew` bytes.
  StagedSide(const std::vector<Range>& offsets, std::int64_t alignment, std::int64_t skew);

  const std::vector<Run>& runs() const { return runs_; }
  std::int64_t places() const { return places_; }
  std::int64_t place_of(std::int64_t offset) const;

 private:
  std::vector<Run> runs_;
  std::int64_t places_ = 0;
};

struct Staging {
  Staging(const TileShape& shape, std::int64_t unit);

  // The work-items that the tile needs; too many for any device if its offsets pass 32 bits.
  std::int64_t items() const;
  // What it costs to move, in bytes of a plain copy.
  std::int64_t traffic() const;

  std::int64_t unit;
  StagedSide source;
  StagedSide output;
};

}  // namespace weft::opencl

// The inner loops of the strided-copy engine. Sizes, offsets and strides are in bytes.
#pragma once

#include <cstddef>

#include "compute/copy/loop.hpp"
#include "kernels_neon/cache_line.hpp"

namespace weft::cpu {

// The constants of a kernel that has any.
struct Pattern {
  static constexpr int kMaxPlanes = 64;
  static constexpr int kMaxWindows = 6;
  static constexpr int kMaxStores = 6;
  static constexpr int kMaxVectorBytes = 64;

  // One vector that a shuffle writes.
  struct Store {
    std::int64_t offset;
    std::uint64_t bytes;                    // A bit for each byte that is written.
    std::uint8_t indices[kMaxVectorBytes];  // Of lanes, counted through a table's windows.
    std::uint8_t later[kMaxVectorBytes];    // All ones where that is the second table.
  };

  // Where each plane of a tile kernel starts, or each window of a shuffle.
  int count = 0;
  std::int64_t offsets[kMaxPlanes] = {};

  // For a transpose: where the records of a square start, how many planes go through the whole row
  // together, and whether each row fetches the next.
  std::int64_t records[kMaxPlanes / 2] = {};
  std::int64_t strip = 0;
  bool fetches = false;

  // One shuffle does `steps` of the row. It reads only the start of its last window, and ors
  // `fill` into the last 8 bytes of that.
  std::int64_t steps = 0;
  std::int64_t last_window_bytes = 0;
  std::uint64_t fill = 0;
  Store stores[kMaxStores] = {};
};

// Single units that go with each row, at offsets from its start.
struct Border {
  static constexpr int kWidestUnit = 4;
  static constexpr int kMaxUnits = 6;  // Of each kind. More do as well in moves of their own.

  struct Place {
    std::int32_t from;
    std::int32_t to;
  };

  int unit = 0;  // Its size, or zero if there are none.
  int copy_count = 0;
  int fill_count = 0;
  std::uint64_t fill = 0;
  Place copies[kMaxUnits] = {};
  Place fills[kMaxUnits] = {};
};

// Three nested loops, none empty. What a step of `row` does depends on the kernel.
struct Block {
  const std::byte* from;
  std::byte* to;
  Loop row;
  Loop rows;
  Loop layers;
  const Pattern* pattern;
  const Border* border;  // For packed tiles, shuffles, and runs that are long enough.
  Loop ahead;            // Its one step, if any, leads from each access to the one to prefetch.
};

using CopyKernel = void (*)(const Block&);

// Kernels between planes, in which the row is dense, and records that hold a unit of each plane.
struct Tile {
  static constexpr int kMostBorderedPlanes = 4;  // More leave no registers for a border.

  int planes;  // If `packed`, exactly this many, and no gaps between records. Otherwise the least.
  int lanes;   // The shortest row.
  bool packed;
  CopyKernel interleave;
  CopyKernel deinterleave;
};

// Kernels that load a few windows of the source, and pick each vector that they store from those.
struct Shuffle {
  static constexpr int kTableWindows = 4;  // As many as a byte can index.
  static constexpr int kMostUnmaskedStores = 4;

  // More vectors leave no registers for one.
  [[gnu::always_inline]] static constexpr bool takes_border(int windows, int stores) {
    return windows < 3 && stores < 2;
  }

  int lane_bytes;
  int vector_bytes;  // Zero if the processor has none.
  // Whether lanes are bytes, of which a store can leave out any. Otherwise the row must be dense in
  // each piece of the output.
  bool masks;
  double
      window_cost;  // What each window adds to each store, as `cost_per_byte` counts; 0 if masks.
  double split_word_cost;  // What a store adds if it starts within a word that another just wrote.
  CopyKernel kernels[Pattern::kMaxWindows]
                    [Pattern::kMaxStores];  // By counts less one; some are null.

  int most_windows() const { return masks ? Pattern::kMaxWindows : kTableWindows; }
  int most_stores() const { return masks ? Pattern::kMaxStores : kMostUnmaskedStores; }
};

// The kernels for units of one size.
struct UnitKernels {
  CopyKernel repeat;  // Writes one unit to a whole dense row.
  Tile tiles[11];     // One without lanes does not exist.
};

struct CopyKernels {
  static constexpr std::int64_t kLongestShortRun = 256;
  static constexpr std::int64_t kShortestBorderedRun = 64;

  CopyKernel (*for_runs_of)(std::int64_t bytes);  // For dense rows of that size.
  const UnitKernels* units[4];                    // Of 1, 2, 4 and 8 bytes.
  const Shuffle* shuffles[2];
};

}  // namespace weft::cpu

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

// The bytes at one end of a row, picked from a few windows of the source. They are stored in one
// piece, or in one for each plane of the output.
struct End {
  static constexpr int kBytes = 32;
  static constexpr int kWordBytes = 8;
  static constexpr int kWindowBytes = 16;
  static constexpr int kMaxWindows = 4;
  static constexpr std::uint8_t kNothing = 0x80;  // As an index, it picks zero.

  struct Shape {
    int windows;
    int pieces;
    int piece_bytes;  // At most.
    bool fills;       // Whether any bytes can be fills.
  };

  [[gnu::always_inline]] static constexpr Shape of_run() { return {1, 1, kWordBytes, true}; }
  [[gnu::always_inline]] static constexpr Shape of_records(int planes) {
    return {planes, 1, kBytes, false};
  }
  [[gnu::always_inline]] static constexpr Shape of_planes(int planes, std::int64_t unit) {
    const int word = unit == 1 ? kWordBytes / 2 : kWordBytes;
    return {planes * word > kWindowBytes ? 2 : 1, planes, word, true};
  }

  int bytes = 0;        // Of each piece; zero if there is no such end.
  std::int64_t to = 0;  // From the start of the row, in each plane.
  std::int64_t windows[kMaxWindows] = {};
  std::uint8_t indices[kMaxWindows][kBytes] = {};
  std::uint8_t fill[kBytes] = {};  // Zero where a window gives the byte.
};

// What goes with each row: single units at offsets from its start, or else its ends.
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
  End head = {};  // Only with a tail.
  End tail = {};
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
  bool takes_ends = false;  // Instead of a border's units.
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
  int window_bytes;  // What each window adds to the table.
  // Whether lanes are bytes, of which a store can leave out any. Otherwise the row must be dense in
  // each piece of the output.
  bool masks;
  // As `cost_per_byte` counts:
  double window_cost;      // What each window adds to each store; 0 if masks.
  double overhang_cost;    // What a store adds for each byte that the next overwrites.
  double split_word_cost;  // What a store adds if it starts within a word that another just wrote.
  CopyKernel kernels[Pattern::kMaxWindows]
                    [Pattern::kMaxStores];  // By counts less one; some are null.

  int most_stores() const { return masks ? Pattern::kMaxStores : kMostUnmaskedStores; }
};

// The kernels for units of one size.
struct UnitKernels {
  CopyKernel repeat;  // Writes one unit to a whole dense row.
  Tile tiles[12];     // One without lanes does not exist.
  Tile strips;        // For the widest squares, if their records are packed.
};

struct CopyKernels {
  static constexpr std::int64_t kLongestShortRun = 256;
  static constexpr std::int64_t kShortestBorderedRun = 64;
  static constexpr std::int64_t kShortestEndedRun = End::kWindowBytes;

  CopyKernel (*for_runs_of)(std::int64_t bytes);  // For dense rows of that size.
  const UnitKernels* units[4];                    // Of 1, 2, 4 and 8 bytes.
  const Shuffle* shuffles[2];
  bool merges_stores;  // Whether short stores are much faster in the order of the output.
};

}  // namespace weft::cpu

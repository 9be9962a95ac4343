// The inner loops of the strided-copy engine. Sizes, offsets and strides are in bytes.
#pragma once

#include <cstddef>

#include "compute/copy/loop.hpp"

namespace weft::cpu {

// The constants of a kernel that has any.
struct Pattern {
  static constexpr int kMaxPlanes = 64;  // Measured on Zen 4: more streams outrun its prefetcher.
  static constexpr int kMaxWindows = 4;
  static constexpr int kMaxVectorBytes = 64;

  // Where each plane of a tile kernel starts, or each window of a shuffle.
  int count = 0;
  std::int64_t offsets[kMaxPlanes] = {};

  // Whether a transpose asks for its records, or the next row of its planes, ahead of time.
  bool fetches_records = false;
  bool fetches_planes = false;

  // One shuffle does `steps` of the row. It needs `window_bytes` of each window, and takes from it
  // the lanes that the window's vector of indices lists.
  std::int64_t steps = 0;
  std::int64_t window_bytes = 0;
  std::int8_t indices[kMaxWindows][kMaxVectorBytes] = {};
};

// Single units that go with each row, at offsets from its start.
struct Border {
  static constexpr int kWidestUnit = 4;
  static constexpr int kMaxUnits = 6;  // Of each kind. More do as well in moves of their own.

  struct Place {
    std::int64_t from;
    std::int64_t to;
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

// Kernels that put each vector of a dense row together from 1, 2 and more windows of the source.
struct Shuffle {
  int lane_bytes;
  int cost;          // Of a window, in runs that take as long.
  int vector_bytes;  // Zero if the instruction set has none.
  CopyKernel of_windows[Pattern::kMaxWindows];
};

// The kernels for units of one size.
struct UnitKernels {
  CopyKernel repeat;  // Writes one unit to a whole dense row.
  Tile tiles[10];     // The best first; one without lanes does not exist.
};

struct CopyKernels {
  static constexpr std::int64_t kLongestShortRun = 256;
  static constexpr std::int64_t kShortestBorderedRun = 64;

  CopyKernel (*for_runs_of)(std::int64_t bytes);  // For dense rows of that size.
  const UnitKernels* units[4];                    // Of 1, 2, 4 and 8 bytes.
  Shuffle shuffles[3];
};

}  // namespace weft::cpu

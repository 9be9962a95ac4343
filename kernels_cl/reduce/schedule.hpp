// How a reduction is shared among work-items.
//
// A work-item loads packs of elements. By rows, a pack is neighbouring terms of one result; by
// columns, it is one term each of neighbouring results. A cell is the results of one pack. A team
// of work-items within one group reduces a cell, and combines its totals in local memory. Where
// that is too few teams for the device, or too many terms for an accurate float sum, a cell's terms
// are cut into parts, one per team, and a second launch merges those.
#pragma once

#include <weft/opencl_target.hpp>

#include "compute/reduce/loop_nest.hpp"
#include "compute/reduce/recipe.hpp"

namespace weft::opencl {

// Cutting a loop in two makes one more than there are axes; an even number leaves no padding.
inline constexpr int kMaxReduceLoops = kMaxRank + 2;

// This and the next are laid out as in reduce.cl. Innermost first; strides are in elements.
struct ReduceLoops {
  std::int64_t input[kMaxReduceLoops];
  std::int64_t output[kMaxReduceLoops];
  std::uint32_t extent[kMaxReduceLoops];
  std::uint32_t depth;
  std::uint32_t iterations;
};

struct ReduceSchedule {
  ReduceLoops cells;
  ReduceLoops chunks;       // Pieces of the innermost reduced loop, the run; then the other loops.
  std::int64_t lane_input;  // Between the lanes of a pack.
  std::int64_t lane_output;
  std::int64_t term_stride;  // Along the run.
  std::uint32_t by_rows;
  std::uint32_t width;  // The results along the loop that packs of columns lie on; 1 by rows.
  std::uint32_t run_length;
  std::uint32_t chunk_length;
  std::uint32_t chunks_per_part;
  std::uint32_t parts;
  std::uint32_t across_shift;     // Log2 of how many members of a team share one chunk.
  std::uint32_t strides_aligned;  // Whether packs lie a whole number of packs apart.
};

struct ReduceLaunches {
  ReduceSchedule schedule;
  std::uint32_t team_shift;  // Log2 of a team's size.
  std::uint32_t merge_team_shift;
  std::int64_t group;  // Of the first launch.
};

// Whether packs lie along the run.
bool reduces_by_rows(const reduce::LoopNest& nest);

// The elements in one load. Sixteen bytes, each in a lane, take too many of an H100's registers.
inline std::int64_t pack_of(const reduce::Recipe& recipe) {
  return size_of(recipe.input) == 4 ? 4 : 8;
}

// `group` is the largest that the kernels take, and a power of two.
ReduceLaunches schedule_reduction(reduce::LoopNest nest, const reduce::Recipe& recipe,
                                  std::int64_t group, const DeviceInfo& device);

}  // namespace weft::opencl

// What the forms for matrix units take, in cycles, to choose among tiles and among fusions.
#pragma once

#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

// What one more launch adds to the time of its kernel, where the host sets the pace.
inline constexpr double kLaunchCycles = 2500;

// The groups of a launch.
struct Jobs {
  std::int64_t count = 0;
  std::int64_t stages = 0;  // Of all together.
  std::int64_t most_stages = 0;

  void add(std::int64_t jobs, std::int64_t stages_each);
};

struct TimedTile {
  MmaTile tile;
  int resident;       // Groups that a compute unit holds at a time.
  double stage;       // What one stage of one group keeps the unit busy for.
  double stage_wait;  // What one stage takes at least.
  double group;       // The same two for the prologue and the epilogue.
  double group_wait;
  double by_elements;  // The share that a stage takes longer if it gathers single elements.
  // What splitting costs at all, and for each level of its tree. For a patch: what a turn of a 3x3
  // window adds to `group` and to `group_wait`.
  double arrival;
  double share;

  // Without splitting.
  double cycles(const Jobs& jobs, int copied_bytes, int units) const;
};

// The tiles for small layers come first.
std::span<const TimedTile> tiles_for(DataType type);
std::span<const TimedTile> patch_tiles_for(DataType type);

// For `depth` steps of the reduction.
std::int64_t stage_count(const Problem& problem, const MmaTile& tile, std::int64_t depth);

// For a launch of its own that moves this many bytes, and has this many plain multiply-adds.
double step_cycles(std::size_t bytes, double multiply_adds, const DeviceInfo& device);

}  // namespace weft::opencl::dense

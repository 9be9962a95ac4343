#include "kernels_cl/reduce/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "compute/arithmetic.hpp"

namespace weft::opencl {
namespace {

using reduce::Loop;

constexpr std::int64_t kBatch = 4;        // BATCH in reduce.cl.
constexpr std::int64_t kMostLoads = 256;  // For one work-item; it bounds a float sum's error.

// Measured on an H100, where a work-item's set-up costs as much as two or three loads.
constexpr std::int64_t kFewLoads = 16;       // Per work-item, where the device would not be full.
constexpr std::int64_t kManyLoads = 32;      // And where it is.
constexpr std::int64_t kRowBytes = 64;       // The fewest, for a work-item that shares a short row.
constexpr std::int64_t kSmallGroup = 128;    // Faster for elements under 32 bits, if teams fit.
constexpr std::int64_t kGroupsPerUnit = 8;   // That fill a device.
constexpr std::int64_t kWaves = 2;           // How many times parts should fill it.
constexpr std::int64_t kAdjacentPacks = 32;  // That neighbouring work-items should load at once.
constexpr std::int64_t kAdjacentRowPacks = 8;  // The same within a short row.

std::int64_t power_of_two_from(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

std::uint32_t log2_of(std::int64_t power) {
  return std::countr_zero(static_cast<std::uint64_t>(power));
}

// `loop` in steps of `size`.
Loop coarsened(const Loop& loop, std::int64_t size) {
  return {ceil_div(loop.extent, size), loop.input * size, loop.output * size};
}

ReduceLoops nested(const Loop& innermost, const reduce::Loops& around) {
  ReduceLoops loops{};
  const auto add = [&](const Loop& loop) {
    loops.input[loops.depth] = loop.input;
    loops.output[loops.depth] = loop.output;
    loops.extent[loops.depth++] = loop.extent;
  };
  add(innermost);
  std::ranges::for_each(around.list(), add);
  loops.iterations = innermost.extent * around.iterations();
  return loops;
}

bool strides_are_aligned(const ReduceSchedule& schedule, std::int64_t pack) {
  const auto aligned = [&](std::int64_t stride) { return stride % pack == 0; };
  return std::ranges::all_of(schedule.cells.input, aligned) &&
         std::ranges::all_of(schedule.chunks.input, aligned) &&
         (schedule.by_rows != 0 || (aligned(schedule.term_stride) && aligned(schedule.width)));
}

// A team is `across` members along a chunk, times `down` chunks.
struct TeamShape {
  std::int64_t across = 1;
  std::int64_t down = 1;

  std::int64_t size() const { return across * down; }
};

// The packs of one cell.
struct Work {
  std::int64_t loads;  // In each run.
  std::int64_t runs;
  std::int64_t fewest_loads;  // For a work-item that shares a short row.

  std::int64_t total() const { return loads * runs; }
};

TeamShape shape_team(const ReduceSchedule& schedule, Work work, std::int64_t loads_wanted,
                     std::int64_t group) {
  const auto sharing = [&](std::int64_t each) {
    return power_of_two_from(work.loads / each + 1) / 2;
  };
  std::int64_t least = 1;
  std::int64_t most = group;
  if (schedule.by_rows != 0) {
    least = std::clamp<std::int64_t>(sharing(work.fewest_loads), 1, kAdjacentRowPacks);
  } else {
    most /= std::min({power_of_two_from(schedule.cells.extent[0]), kAdjacentPacks, group});
  }
  const std::int64_t size =
      std::min(std::max(power_of_two_from(work.total() / loads_wanted), least), most);
  const std::int64_t across = std::min(std::max(sharing(kBatch), least), size);
  return {across, size / across};
}

// Fills in the chunks and parts, for about `parts` of them.
void cut_terms(ReduceSchedule& schedule, const reduce::LoopNest& nest, Work work, TeamShape team,
               std::int64_t parts, std::int64_t terms_per_load) {
  const std::int64_t chunks_per_run = ceil_div(parts * team.down, work.runs);
  schedule.chunk_length =
      terms_per_load * round_up(ceil_div(work.loads, chunks_per_run), kBatch * team.across);
  schedule.chunks = nested(coarsened(nest.run, schedule.chunk_length), nest.others);
  const std::int64_t chunks = std::max<std::int64_t>(schedule.chunks.iterations, 1);
  schedule.chunks_per_part = round_up(ceil_div(chunks, parts), team.down);
  schedule.parts = ceil_div(chunks, schedule.chunks_per_part);
  schedule.across_shift = log2_of(team.across);
}

}  // namespace

bool reduces_by_rows(const reduce::LoopNest& nest) {
  const Loop kept = nest.kept.innermost();
  if (nest.run.input == 1 || kept.extent == 1) return true;
  return nest.run.input != 0 && std::abs(nest.run.input) < std::abs(kept.input);
}

ReduceLaunches schedule_reduction(reduce::LoopNest nest, const reduce::Recipe& recipe,
                                  std::int64_t group, const DeviceInfo& device) {
  const std::int64_t pack = pack_of(recipe);
  const bool by_rows = reduces_by_rows(nest);
  const Loop kept = nest.kept.take_innermost();
  const Loop& run = nest.run;
  ReduceSchedule schedule{};
  schedule.by_rows = by_rows ? 1 : 0;
  schedule.cells = nested(by_rows ? kept : coarsened(kept, pack), nest.kept);
  schedule.width = by_rows ? 1 : kept.extent;
  schedule.lane_input = by_rows ? run.input : kept.input;
  schedule.lane_output = kept.output;
  schedule.term_stride = run.input;
  schedule.run_length = run.extent;

  const std::int64_t terms_per_load = by_rows ? pack : 1;
  const std::int64_t pack_bytes = pack * static_cast<std::int64_t>(size_of(recipe.input));
  // Wide totals take twice as long for a team to combine.
  const std::int64_t fewest_loads = kRowBytes * (recipe.wide ? 2 : 1) / pack_bytes;
  const Work work{std::max<std::int64_t>(ceil_div(run.extent, terms_per_load), 1),
                  nest.others.iterations(), fewest_loads};
  const std::int64_t cells = std::max<std::int64_t>(schedule.cells.iterations, 1);
  const std::int64_t full = device.compute_units * kGroupsPerUnit * group;
  const std::int64_t loads_wanted = std::clamp(cells * work.total() / full, kFewLoads, kManyLoads);
  const TeamShape team =
      device.is_cpu ? TeamShape{} : shape_team(schedule, work, loads_wanted, group);

  const std::int64_t loads_per_item = ceil_div(work.total(), team.size());
  const std::int64_t to_fill =
      std::min(kWaves * full / (cells * team.size()), loads_per_item / loads_wanted);
  cut_terms(schedule, nest, work, team, std::max(ceil_div(loads_per_item, kMostLoads), to_fill),
            terms_per_load);
  schedule.strides_aligned = strides_are_aligned(schedule, pack) ? 1 : 0;
  const std::int64_t needed = team.size() * (by_rows ? 1 : kAdjacentPacks);
  const bool small_group = !device.is_cpu && size_of(recipe.input) < 4 && needed <= kSmallGroup;
  return {schedule, log2_of(team.size()),
          log2_of(std::min(power_of_two_from(schedule.parts / 2), group)),
          small_group ? std::min(kSmallGroup, group) : group};
}

}  // namespace weft::opencl

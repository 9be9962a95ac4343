// How a product is cut up for matrix units; see mma_stage.cl and mma_step.cl for the terms.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels_cl/dense/schedule.hpp"

namespace weft::opencl::dense {

// How a warp gets its weights.
enum class Feed : std::uint8_t {
  STAGED,     // Through local memory.
  DIRECT,     // From global memory; one or two slices, no deep warps, and not float32.
  WARPGROUP,  // The same, in any type, for 64 rows by 4 warps across and two slices.
  STRIPS,     // The same warps, with half a panel each and a slice for each tap; mma_strips.cl.
};

struct MmaTile {
  int octets;  // Per warp, as are the panels.
  int panels;
  int warps_down;
  int warps_across;
  int warps_deep;
  int slices;  // Per stage.
  int stages;
  int passes = 1;
  Feed feed = Feed::STAGED;
  // The groups that a compute unit must hold, for a tile whose registers are just at that limit.
  int least_resident = 0;

  int items() const { return 32 * warps_down * warps_across * warps_deep; }
  int height() const { return 8 * octets * warps_down; }
  int width() const { return (feed == Feed::STRIPS ? 16 : 32) * panels * warps_across; }
  bool is_warpgroup() const { return feed >= Feed::WARPGROUP; }
  std::size_t stage_bytes(DataType type) const;  // Of all stages.
  std::size_t local_bytes(DataType type) const;
};

struct MmaSchedule {
  MmaTile tile;
  std::int64_t splits = 1;
};

// Problems that share a launch, the deepest first. The splits of their schedule are that one's.
using Problems = std::span<const Problem>;

inline constexpr int kMostSiblings = 3;

struct MmaEstimate {
  MmaSchedule schedule;
  double cycles;
};

// The fastest. None if the device has no matrix units, or they cannot run these problems.
std::optional<MmaEstimate> mma_estimate_for(Problems problems, const DeviceInfo& device);

// Whether the device can run the tile for this problem, local memory apart, and that may pay.
bool suits(const MmaTile& tile, const Problem& problem, const DeviceInfo& device);

// All that the choice is made from.
std::vector<MmaSchedule> mma_candidates(const Problem& problem, const DeviceInfo& device);

// The size of the pieces in which the loader can copy x, given an aligned buffer; zero if it must
// gather single elements.
int copied_bytes(Problems problems);

// Whether the reduction is of codes, fetched one by one, and fits the first parts of a slice.
bool fills_first_parts(Problems problems);

// Whether they need the GENERAL program: for windows, for splits or as siblings.
bool is_general(Problems problems, const MmaSchedule& schedule);

// Whether a schedule with this tile can have several splits.
bool may_split(const Problem& problem, const MmaTile& tile, const DeviceInfo& device);

// The rows that tiles are cut from.
std::int64_t tiled_rows(const Problem& problem, const MmaTile& tile);

// The steps of the reduction in each split but the last.
std::int64_t split_depth(const Problem& problem, const MmaSchedule& schedule);

// The distance between all neighbouring rows in one tensor, if there is one.
std::optional<std::int32_t> pitch_of(const Product& product, std::int32_t Axis::* tensor);

// The same for x, if each row is one pixel.
std::optional<std::int32_t> pixel_pitch(const Product& product);

// For the plan: "mma gemm 128x64, 3 splits".
std::string name_of(const Problem& problem, const MmaSchedule& schedule);

}  // namespace weft::opencl::dense

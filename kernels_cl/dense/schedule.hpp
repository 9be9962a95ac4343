// How a product is cut up for a device. All that differs between devices is data here.
#pragma once

#include <string>
#include <vector>

#include <weft/opencl_target.hpp>

#include "kernels_cl/dense/product.hpp"

namespace weft::opencl::dense {

// The shape of a kernel's work. Each distinct tile is a program of its own.
struct Tile {
  int rows;  // An item's sums are `rows` x `vectors` vectors of `lanes` floats.
  int vectors;
  int lanes = 4;
  int depth = 1;       // The steps of the reduction that are loaded together.
  int items_down = 1;  // More than one item means a group that stages through local memory.
  int items_across = 1;
  bool calls_epilogue =
      false;  // Rather than inlining it for each vector, which is slow to compile.

  int items() const { return items_down * items_across; }
  bool is_staged() const { return items() > 1; }
  int height() const { return items_down * rows; }
  int width() const { return items_across * vectors * lanes; }
};

struct Schedule {
  Tile tile;
  int group;                // Items per work-group.
  int panel = 64;           // The most columns in a panel of the weights.
  int band = 1;             // Consecutive tiles that share their weights.
  std::int64_t splits = 1;  // At most this many jobs share each reduction.
};

// A schedule as the kernels see it; product.cl mirrors this.
struct Tiling {
  Divisor band;
  Divisor tiles_across;
  Divisor bands;
  Divisor splits;
  Divisor panel;
  std::uint32_t split_depth = 0;
  std::uint32_t padded_columns = 0;

  std::int64_t tiles_per_matrix() const {
    return std::int64_t{band.value} * tiles_across.value * bands.value * splits.value;
  }
};

Schedule schedule_for(const Problem& problem, const DeviceInfo& device);

// For the tuner: tiles, groups, bands and splits that the device can run.
std::vector<Schedule> candidate_schedules(const Problem& problem, const DeviceInfo& device);

Tiling tiling_of(const Product& product, const Schedule& schedule);

// For the plan: "staged gemm 128x64, 3 splits".
std::string name_of(const Problem& problem, const Schedule& schedule);

}  // namespace weft::opencl::dense

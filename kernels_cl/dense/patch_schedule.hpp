// How an image is cut into the patches of mma_patches.cl.
#pragma once

#include <cmath>

#include "compute/window.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

// The neighbouring outputs that an item computes together.
inline constexpr int kPatchRun = 4;

// What slides over a convolution's result. It is square, and not dilated.
struct PatchWindow {
  Window geometry;
  bool is_maximum = true;
  bool gives_pixels = true;
  bool gives_means = false;
  Elementwise activation = {};  // The identity if the clamp is all there is.
  float low = -INFINITY;
  float high = INFINITY;

  // Those of `Memory::table`.
  std::int64_t table_lines() const { return is_maximum ? 1 : 2 + geometry.size.product(); }
};

struct PatchAxis {
  std::int64_t patches;
  std::int64_t size;  // The pixels in each.
  std::int64_t step;  // The outputs that each gives.
};

struct PatchSchedule {
  MmaTile tile;
  PatchAxis across;
  PatchAxis down;
  double cycles;

  std::int64_t patches() const { return across.patches * down.patches; }
};

// The fastest, for a problem that suits matrix units. None if no tile fits the device.
std::optional<PatchSchedule> patch_schedule_for(const Problem& problem, const PatchWindow& window,
                                                const DeviceInfo& device);

}  // namespace weft::opencl::dense

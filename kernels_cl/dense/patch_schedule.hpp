// How an image is cut into the patches of mma_window.cl.
#pragma once

#include <cmath>

#include "compute/window.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

// What slides over a convolution's result. It is square, and not dilated.
struct PatchWindow {
  Window geometry;
  bool is_maximum = true;
  bool gives_pixels = true;
  bool gives_means = false;
  Elementwise activation = {};  // The identity if the clamp is all there is.
  Rules rules = {};
  float low = -INFINITY;
  float high = INFINITY;
};

struct PatchAxis {
  std::int64_t patches;
  std::int64_t size;  // The pixels in each.
  std::int64_t step;  // The outputs that each gives.
};

struct PatchSchedule {
  MmaTile tile;
  int run;  // The neighbouring outputs that an item computes together.
  PatchAxis across;
  PatchAxis down;
  double cycles;

  std::int64_t patches() const { return across.patches * down.patches; }
};

// All even cuts, across and down, into patches of at most this many pixels.
std::vector<std::pair<PatchAxis, PatchAxis>> cuts_of(const Window& window, std::int64_t pixels);

// Of the patch, and of the table.
std::size_t patch_bytes(const MmaTile& tile, DataType type);
std::size_t table_bytes(const MmaTile& tile, DataType type, const PatchWindow& window);

// For a launch of its own, over the convolution's result.
double window_cycles(const PatchWindow& window, const TensorInfo& between,
                     const DeviceInfo& device);

// The fastest, for a problem that suits matrix units. None if no tile fits the device.
std::optional<PatchSchedule> patch_schedule_for(const Problem& problem, const PatchWindow& window,
                                                const DeviceInfo& device);

}  // namespace weft::opencl::dense

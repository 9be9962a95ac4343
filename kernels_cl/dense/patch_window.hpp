// What the kernels with the window of mma_window.cl are given.
#pragma once

#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/patch_schedule.hpp"

namespace weft::opencl::dense {

// `Patches` of mma_window.cl.
struct Patches {
  struct Along {
    Divisor patches;
    std::uint32_t input, output, before, size, step;
  };

  Patches(const PatchWindow& window, const PatchSchedule& schedule);

  std::int64_t means = 0;
  std::array<Along, 2> axes;
  Divisor width, runs;
  float low, high, share;
};

// None if it cannot slide over a convolution's result, which is `between`.
std::optional<PatchWindow> window_of(const Sequel& sequel, const TensorInfo& between);

}  // namespace weft::opencl::dense

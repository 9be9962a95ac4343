// The one kernel of pooling: it folds the same taps at each of a rectangle of positions.
#pragma once

#include <cstdint>

#include <weft/data_type.hpp>

namespace weft::cpu {

enum class Fold : std::uint8_t { MAX, SUM, SQUARES };

// Steps are in elements. Each position has `lanes` adjacent results, float32 unless the kernel
// says otherwise.
struct Sweep {
  struct Positions {
    std::int64_t count;
    std::int64_t from_step;
    std::int64_t to_step;
  };
  struct Taps {
    const std::int64_t* offsets;
    std::int64_t count;
  };

  const void* from;
  void* to;
  Positions outer;
  Positions inner;
  Taps taps;
  std::int64_t lanes;
  float scale = 1;    // Multiplies a sum,
  bool root = false;  // whose square root may then be taken.

  // Only for the kernels that slide along a row.
  std::int64_t lane_step = 1;
  const float* lane_scales = nullptr;  // In place of `scale`.
};

using SweepKernel = void (*)(const Sweep&);

// A sliding kernel reads its sources and its scales for up to this many lanes past the last.
inline constexpr std::int64_t kSlidingSlack = 16;

struct SweepKernels {
  // Lanes are adjacent elements of `type`, and nothing past them is read.
  SweepKernel (*adjacent)(Fold fold, DataType type);
  // Lanes are floats that lie `lane_step` apart. It takes maxima or sums.
  SweepKernel (*sliding)(Fold fold, std::int64_t lane_step);
};

}  // namespace weft::cpu

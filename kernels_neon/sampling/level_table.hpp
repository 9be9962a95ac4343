#pragma once

#include <algorithm>
#include <vector>

#include "kernels_neon/sampling/resample_kernels.hpp"

namespace weft::cpu::resample {

// The channels' levels, repeated over the lanes of a row.
class LevelTable {
 public:
  LevelTable(const std::vector<sampling::Level>& levels, std::int64_t lanes)
      : keeps_values_(std::ranges::all_of(
            levels, [](const auto& level) { return level.mean == 0 && level.gain == 1; })) {
    for (std::int64_t lane = 0; lane < lanes && !levels.empty(); ++lane) {
      const sampling::Level& level = levels[lane % levels.size()];
      mean_.push_back(level.mean);
      gain_.push_back(level.gain);
      fill_.push_back(level.fill);
    }
  }

  bool keeps_values() const { return keeps_values_; }

  // For lanes that run through the channels, or for those of one channel.
  Levels from(std::int64_t channel, bool per_lane) const {
    return {keeps_values_ ? nullptr : &mean_[channel], &gain_[channel], &fill_[channel], per_lane};
  }

 private:
  bool keeps_values_;
  std::vector<float> mean_;
  std::vector<float> gain_;
  std::vector<float> fill_;
};

}  // namespace weft::cpu::resample

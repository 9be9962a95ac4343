#include "compute/sampling/roi_taps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weft::sampling {
namespace {

// The samples of one cell, in ascending order.
struct Samples {
  float start;
  float step;
  std::int32_t count;

  float at(std::int32_t k) const { return start + (static_cast<float>(k) + 0.5F) * step; }

  // The first that `is_past` holds for. A search, since a huge region has millions.
  template <class Predicate>
  std::int32_t first(const Predicate& is_past) const {
    std::int32_t low = 0;
    for (std::int32_t high = count; low < high;) {
      const std::int32_t middle = (low + high) / 2;
      if (is_past(at(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

// The weights that a cell's samples give one pixel, for their mean.
struct MeanWeights {
  float sum = 0;

  void add(float weight) { sum += weight; }
  void add_nothing() {}
  bool any() const { return sum > 0; }
  void write(std::int32_t pixel, float share, AxisWriter& axis) const {
    axis.add(pixel, sum * share);
  }
};

// The same for their largest term, which has the least weight or the most, by the pixel's sign.
struct ExtremeWeights {
  float least = 1;
  float most = 0;

  void add(float weight) {
    least = std::min(least, weight);
    most = std::max(most, weight);
  }
  void add_nothing() { least = 0; }
  bool any() const { return most > 0; }
  void write(std::int32_t pixel, float /*share*/, AxisWriter& axis) const {
    if (least < most) axis.add(pixel, least);
    axis.add(pixel, most);
  }
};

// Samples within a pixel of the outer centres move onto them; those further out count as zero.
template <class Weights>
void add_samples(const Samples& samples, float side, AxisWriter& axis) {
  const auto position = [&](std::int32_t k) { return std::clamp(samples.at(k), 0.0F, side - 1); };
  const float share = 1 / static_cast<float>(samples.count);
  const std::int32_t end = samples.first([&](float at) { return at > side; });
  std::int32_t k = samples.first([](float at) { return at >= -1; });
  std::int32_t pixel = 0;
  Weights carried;
  if (end - k < samples.count) carried.add_nothing();
  while (k < end || carried.any()) {
    pixel = carried.any() ? pixel + 1 : static_cast<std::int32_t>(position(k));
    Weights weights = std::exchange(carried, {});
    for (; k < end && position(k) < static_cast<float>(pixel + 1); ++k) {
      const float fraction = position(k) - static_cast<float>(pixel);
      weights.add(1 - fraction);
      fraction > 0 ? carried.add(fraction) : weights.add_nothing();
    }
    weights.write(pixel, share, axis);
  }
}

}  // namespace

void write_roi_taps(const RoiAlign& align, float from, float to, std::int32_t side,
                    std::int32_t cells, AxisWriter axis) {
  const float shift = align.aligned ? 0.5F : 0;
  from -= shift;
  to -= shift;
  const float bin =
      (align.aligned ? to - from : std::max(to - from, 1.0F)) / static_cast<float>(cells);
  const float count =
      align.sampling_ratio > 0 ? static_cast<float>(align.sampling_ratio) : std::ceil(bin);
  for (std::int32_t cell = 0; cell < cells; ++cell) {
    if (count > 0) {
      const float start = from + static_cast<float>(bin < 0 ? cell + 1 : cell) * bin;
      const Samples samples{start, std::abs(bin) / count, static_cast<std::int32_t>(count)};
      align.maximum ? add_samples<ExtremeWeights>(samples, static_cast<float>(side), axis)
                    : add_samples<MeanWeights>(samples, static_cast<float>(side), axis);
    }
    axis.end_cell();
  }
}

void write_roi_taps(const RoiPool& /*pool*/, float from, float to, std::int32_t side,
                    std::int32_t cells, AxisWriter axis) {
  from = std::round(from);
  const float bin = std::max(std::round(to) - from + 1, 1.0F) / static_cast<float>(cells);
  const auto pixel_at = [&](float offset) {
    return std::clamp(static_cast<std::int32_t>(from + offset), 0, side);
  };
  for (std::int32_t cell = 0; cell < cells; ++cell) {
    const std::int32_t end = pixel_at(std::ceil(static_cast<float>(cell + 1) * bin));
    for (auto pixel = pixel_at(std::floor(static_cast<float>(cell) * bin)); pixel < end; ++pixel) {
      axis.add(pixel, 1);
    }
    axis.end_cell();
  }
}

TapLimits roi_tap_limits(std::int64_t side, std::int64_t cells, std::int64_t sampling_ratio) {
  // Neighbouring cells share two pixels, and rounding within `kMaxSide` can add two more.
  constexpr std::int64_t kSharedPixels = 4;
  const std::int64_t per_cell = sampling_ratio > 0 ? std::min(side, 2 * sampling_ratio) : side;
  return {per_cell, std::min(cells * per_cell, side + cells * kSharedPixels)};
}

}  // namespace weft::sampling

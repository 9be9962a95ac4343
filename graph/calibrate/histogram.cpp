#include "graph/calibrate/histogram.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace weft::calibrate {
namespace {

using Range = std::array<double, 2>;  // Its least and its greatest real, with zero between them.

Quantization covering(const Range& range) {
  const double width = range[1] > range[0] ? range[1] - range[0] : 1;
  const double scale = std::max(width / 255, kLeastScale);
  return {static_cast<float>(scale),
          static_cast<std::int32_t>(std::lrint(-128 - range[0] / scale))};
}

}  // namespace

bool Histogram::add(std::span<const float> values) {
  std::uint64_t* const counts = counts_.data();
  float least = least_;
  float greatest = greatest_;
  for (const float value : values) {
    ++counts[std::bit_cast<std::uint32_t>(value) >> kDroppedBits];
    if (value >= least && value <= greatest) [[likely]]
      continue;
    if (!std::isfinite(value)) return false;
    (value < 0 ? least : greatest) = value;
  }
  least_ = least;
  greatest_ = greatest;
  return true;
}

std::vector<Histogram::Bin> Histogram::used_bins() const {
  std::vector<Bin> bins;
  for (std::uint32_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] == 0) continue;
    const auto middle = std::bit_cast<float>((2 * index + 1) << (kDroppedBits - 1));
    bins.push_back({std::clamp(middle, least_, greatest_), static_cast<double>(counts_[index])});
  }
  return bins;
}

// A value within the range is off by step^2 / 12 on average, unless it is so small that it becomes
// zero.
double Histogram::squared_error(std::span<const Bin> bins, const Quantization& quantization) {
  const double step = quantization.scale();
  const double low = step * (-128 - quantization.zero_point());
  const double high = step * (127 - quantization.zero_point());
  double sum = 0;
  for (const auto& [x, count] : bins) {
    const double cut = x - std::clamp(x, low, high);
    sum += count * std::max(cut * cut, std::abs(x) < step / 2 ? x * x : step * step / 12);
  }
  return sum;
}

// Draws each end of the range in, by turns, to where the error is least.
Quantization Histogram::quantization(Calibration calibration) const {
  constexpr int kTriesPerOctave = 16;
  constexpr int kOctaves = 4;
  const Range whole{least_, greatest_};
  if (calibration == Calibration::MIN_MAX) return covering(whole);
  const std::vector<Bin> bins = used_bins();
  Range best = whole;
  double least_error = squared_error(bins, covering(best));
  for (const int end : {1, 0, 1}) {
    for (int i = 0; whole[end] != 0 && i <= kOctaves * kTriesPerOctave; ++i) {
      Range range = best;
      range[end] = whole[end] * std::exp2(-static_cast<double>(i) / kTriesPerOctave);
      const double error = squared_error(bins, covering(range));
      if (error < least_error) best = range;
      least_error = std::min(error, least_error);
    }
  }
  return covering(best);
}

double Histogram::relative_error(const Quantization& quantization) const {
  const std::vector<Bin> bins = used_bins();
  double energy = 0;
  for (const auto& [x, count] : bins) energy += count * x * x;
  return energy == 0 ? 0 : std::sqrt(squared_error(bins, quantization) / energy);
}

}  // namespace weft::calibrate

#pragma once

#include <weft/quantize.hpp>

namespace weft::calibrate {

// The least scale of an activation or a weight, so that their product is a normal number.
inline constexpr double kLeastScale = 1e-18;

// Counts floats by their leading bits. So bins are 1.5 to 3% wide at any magnitude, one pass
// suffices with no range known in advance, and the order of the samples does not matter.
class Histogram {
 public:
  // False if a value is NaN or infinite.
  bool add(std::span<const float> values);

  // For I8. Zero is always a code.
  Quantization quantization(Calibration calibration) const;
  // The expected root mean square error of those codes, relative to the values'.
  double relative_error(const Quantization& quantization) const;

 private:
  static constexpr int kDroppedBits = 18;

  struct Bin {
    double centre;
    double count;
  };

  std::vector<Bin> used_bins() const;
  static double squared_error(std::span<const Bin> bins, const Quantization& quantization);

  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(1 << (32 - kDroppedBits));
  float least_ = 0;
  float greatest_ = 0;
};

}  // namespace weft::calibrate

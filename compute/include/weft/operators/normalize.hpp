#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What a slice is measured by.
enum class Norm : std::uint8_t {
  STANDARD,  ///< (x - mean) / sqrt(variance + epsilon); the variance divides by the count.
  RMS,       ///< x / sqrt(mean square + epsilon)
  L2,        ///< x / max(sqrt(sum of squares), epsilon)
};

/// Normalises each slice over a run of axes by its own statistics, then scales and shifts it.
/// Inputs: x in a float type and any layout; optionally an f32 scale, and then optionally an f32
/// bias of the same shape. That broadcasts to x, and varies along adjacent axes only, which do not
/// cross the end of the slice's. The output has the type and shape of x. A NaN or an infinity makes
/// NaN of its whole slice, except that under `RMS` and `L2` an infinity leaves zeros beside it.
struct Normalize {
  Norm norm = Norm::STANDARD;    ///< The formula.
  std::int64_t first_axis = -1;  ///< The first axis of a slice; negative counts from the end.
  std::int64_t last_axis = -1;   ///< Its last axis, likewise.
  float epsilon = 1e-5F;         ///< Not negative.
};

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <weft/operator.hpp>
#include <weft/operators/interpolation.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What a grid finds beyond the ends of an axis.
enum class GridPadding : std::uint8_t {
  ZEROS,       ///< Zero.
  BORDER,      ///< The outer pixel.
  REFLECTION,  ///< The image, mirrored at -1 and 1 as often as it takes.
};

/// Samples images at the points of a grid, as PyTorch's `grid_sample`.
///
/// Inputs: images [N, C, sides...] with one to three sides of 1 to 2^20 pixels, and a grid
/// [N, size..., axes] of as many axes; each F32 or F16, in any layout. A point lists the innermost
/// axis first, as (x, y, z), and each coordinate crosses the image from -1 to 1.
/// Output: [N, C, size...] in the images' type. A point with a NaN gives NaN. Along a side of n
/// pixels, coordinates are clamped to 2^22 / n either way.
struct GridSample {
  /// How points get their values. `NEAREST` takes ties to even, and `BICUBIC` has a slope of -0.75.
  Interpolation interpolation = Interpolation::BILINEAR;
  GridPadding padding = GridPadding::ZEROS;  ///< What lies off the image.
  bool align_corners = false;  ///< -1 and 1 are the outer pixels' centres, not the image's edges.

  /// Two for each pixel that an output is made of.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <vector>

#include <weft/operator.hpp>
#include <weft/operators/interpolation.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Where output i lies among the n inputs of an axis that is scaled by s, to a length m = s n.
enum class ResizeSampling : std::uint8_t {
  HALF_PIXEL,            ///< (i + 1/2) / s - 1/2: the edges meet, as in OpenCV and PyTorch.
  HALF_PIXEL_SYMMETRIC,  ///< The same, but centred where m is not whole.
  PYTORCH_HALF_PIXEL,    ///< The same as `HALF_PIXEL`, but 0 if m is 1.
  ALIGN_CORNERS,         ///< i (n - 1) / (m - 1): the outer pixels' centres meet.
  ASYMMETRIC,            ///< i / s.
  CELL_CENTERS,          ///< (i + 1/2) / s: rounded down, TensorFlow's half-pixel nearest.
  REGION,                ///< As `ALIGN_CORNERS`, but from one bound of a region to the other.
};

/// Which pixel is the nearest to a position.
enum class NearestRounding : std::uint8_t {
  HALF_DOWN,  ///< The closest; of two, the first.
  HALF_UP,    ///< The closest; of two, the second.
  DOWN,       ///< The one at or before it.
  UP,         ///< The one at or after it.
};

/// How a requested size treats the input's proportions.
enum class AspectPolicy : std::uint8_t {
  STRETCH,  ///< Each axis gets its size.
  FIT,      ///< One scale for all axes: the largest that exceeds no size.
  COVER,    ///< One scale for all axes: the smallest that reaches every size.
};

/// Resamples a tensor at evenly spaced positions, as ONNX's Resize. Beyond the ends of an axis the
/// outer pixels repeat. An axis that keeps its extent, scale and whole region is left as it is.
///
/// The function `resize` takes any rank, axes and type. One kernel takes the last two axes of
/// [N, C, H, W] in any layout: F32, F16, U8 or I8, quantised per tensor or not. The output has the
/// input's type and quantisation; integers round to nearest, ties to even. Sides go up to 2^20.
struct Resize {
  /// The new extent of each axis. Without it, the old one times the scale, rounded down.
  Dims size = {};
  /// The scale of each axis; without it, the size over the extent. With a size, it must round to
  /// that.
  std::vector<float> scales = {};
  Dims axes = {};  ///< The axes that the lists refer to; by default the last.
  Interpolation interpolation = Interpolation::BILINEAR;  ///< How samples get their values.
  ResizeSampling sampling = ResizeSampling::HALF_PIXEL;   ///< Where samples lie.
  NearestRounding rounding = NearestRounding::HALF_DOWN;  ///< For `NEAREST`.
  AspectPolicy aspect = AspectPolicy::STRETCH;            ///< For a size without scales.
  bool antialias = false;        ///< Widens a linear or cubic filter along axes that shrink.
  bool exclude_outside = false;  ///< Gives no weight to pixels beyond the ends of an axis.
  float cubic_a = -0.75F;        ///< The cubic's slope at distance 1; Pillow uses -0.5.
  /// For `REGION`: the start on each axis, then the end on each. 0 and 1, the default, are the
  /// outer pixels' centres.
  std::vector<float> region = {};
  float outside = 0;  ///< For `REGION`: the real value of a sample that lies off the input.

  /// Two for each pixel that an output is made of.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

#pragma once

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Cuts each region of interest into cells and averages bilinear samples in each, as torchvision.
///
/// Inputs: features [N, C, H, W] in any layout (F32, F16, or U8 or I8 quantised per tensor);
/// regions [R, 5], each (image, x1, y1, x2, y2), as F32, F16, or U16 with quantised corners and a
/// plain image index; and optionally how many regions count (one I32).
/// Output: [R, C, size...] in the features' type. A region past the count, with a NaN, or whose
/// image does not exist gives zeros. Sides are limited to 2^20, and scaled corners clamped to it.
struct RoiAlign {
  Dims size = {};                   ///< Cells down and across.
  float spatial_scale = 1;          ///< From the regions' units to feature pixels; positive.
  std::int64_t sampling_ratio = 0;  ///< Samples per cell and axis, to 1024; 0 for one per pixel.
  bool aligned = false;  ///< Shifts by half a pixel, and lets a region be smaller than one.
  Quantization quantization = {};  ///< Of the output, per tensor; the features' by default.
  /// Takes the largest term, weight times pixel, of all samples in place of their mean: ONNX's
  /// "max" mode. A sample off the map is a term of zero.
  bool maximum = false;

  /// An estimate, as the work depends on the regions: two per pixel of a 4 by 4 cell.
  double operations(const Signature& signature) const;
};

/// Rounds each region of interest to pixels, cuts it into cells and takes each cell's maximum, as
/// torchvision. An empty cell gives zero. Tensors and limits are those of `RoiAlign`.
struct RoiPool {
  Dims size = {};           ///< Cells down and across.
  float spatial_scale = 1;  ///< From the regions' units to feature pixels; positive.
};

}  // namespace weft
#pragma GCC visibility pop

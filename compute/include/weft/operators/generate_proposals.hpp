#pragma once

#include <weft/operators/box_transform.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The proposals of a region proposal network, as Caffe2 defines them. Candidate (y W + x) A + a is
/// anchor a moved by (x, y) / `spatial_scale`. Each image's best `pre_nms_top_n` are decoded,
/// clamped to the image, dropped if too small, and suppressed. Ties go to the lowest candidate; one
/// with a NaN score is dropped, and so is one with a NaN coordinate if `min_size` is positive.
///
/// Inputs: scores [N, A, H, W] and deltas [N, 4 A, H, W], f32, f16 or quantised to 8 bits; anchors
/// [A, 4] as corners, f32, f16 or quantised to 8 or 16 bits.
/// Outputs: rois [M, 5] holding (image, x1, y1, x2, y2), f32 scores [M], and a scalar i32 count.
/// M is the most that the limits allow, and rows past the count are 0. The rois have the deltas'
/// type; if that is quantised, they are u16 with scale 1/8, and the image's number is unscaled.
struct GenerateProposals {
  Dims image = {};                    ///< {height, width} of the network's input; required.
  float spatial_scale = 1;            ///< Cells of the feature map per pixel; positive.
  std::int64_t pre_nms_top_n = 6000;  ///< The most candidates per image.
  std::int64_t post_nms_top_n = 300;  ///< The most proposals per image.
  float iou_threshold = 0.7F;         ///< From 0 to 1.
  float min_size = 16;                ///< The shortest side, in pixels of the original image.
  float image_scale = 1;              ///< Pixels of the input per pixel of the original image.
  BoxConvention convention = BoxConvention::DETECTRON;  ///< How corners relate to pixels.
};

}  // namespace weft
#pragma GCC visibility pop

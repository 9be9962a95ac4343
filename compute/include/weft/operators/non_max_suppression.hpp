#pragma once

#include <weft/operators/box_transform.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// As a limit on a number of boxes: none.
inline constexpr std::int64_t kUnlimited = INT64_MAX;

/// Greedy non-maximum suppression, for each image and class: from the best score down, a box is
/// kept unless its intersection over union with a kept box exceeds `iou_threshold`. Ties go to the
/// lowest class, then to the lowest box.
///
/// Inputs: boxes [R, 4], or [R, 4 C] with a box per class; scores [R] or [R, C]; then i32 labels
/// [R] if `has_labels`; then an i32 count if `has_count`. For N images, scores are [N, R, C] and
/// the others gain that first axis too. Boxes are f32, f16 or quantised to 8 or 16 bits; scores are
/// f32, f16 or quantised to 8 bits.
///
/// Outputs: f32 boxes [M, 4] as they were given, f32 scores [M], a scalar i32 count, and the i32
/// classes, box indices and images, [M] each. M is the most that the limits allow. Rows follow one
/// another image by image; past the count, boxes and scores are 0 and the rest is -1.
///
/// A NaN score is dropped. Corners may come in either order. A box whose area is zero, infinite or
/// NaN overlaps nothing. Every target gives the same result.
struct NonMaxSuppression {
  float iou_threshold = 0.5F;                 ///< From 0 to 1.
  float score_threshold = -__builtin_inff();  ///< Only greater scores take part.
  std::int64_t max_detections = kUnlimited;   ///< The most boxes kept per image.
  std::int64_t max_per_class = kUnlimited;    ///< The most boxes kept per column of scores.
  std::int64_t max_candidates = kUnlimited;   ///< Only so many of a column's best take part.
  float min_size = 0;  ///< If positive, drops candidates unless both sides are at least this.
  std::int64_t first_class = 0;  ///< Earlier columns, such as the background, are ignored.
  /// Orders an image's rows by class and then by score, as ONNX does, not by score alone. It
  /// excludes `max_detections`.
  bool by_class = false;
  BoxConvention convention = BoxConvention::TORCHVISION;  ///< How corners relate to pixels.
  BoxFormat format = BoxFormat::CORNERS;                  ///< Of the boxes, in and out.
  bool class_agnostic = false;  ///< Labels are only reported: any box may suppress any other.
  bool has_labels = false;      ///< Each box has one score, and its class is an input.
  bool has_count = false;  ///< Only the first `count` boxes, clamped to [0, R], of an image exist.

  /// One per score, and ten per overlap test of each output row with the others of its class.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop

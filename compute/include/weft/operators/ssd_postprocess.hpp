#pragma once

#include <weft/operators/box_transform.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The end of a one-stage detector, as TensorFlow Lite's detection post-process defines it: decodes
/// the anchors, with no clip and no clamp, and suppresses them.
///
/// Inputs: deltas [N, R, 4] and scores [N, R, C], f32, f16 or quantised to 8 bits; anchors [R, 4]
/// as centre and size, f32, f16 or quantised to 8 or 16 bits. The boxes come out as corners, with y
/// first if the inputs have it first, as TensorFlow Lite's do.
/// Outputs: those of `NonMaxSuppression`. Classes count from 0, after the background. A NaN score
/// is dropped; in the fast form, so is its whole anchor.
struct SsdPostprocess {
  std::int64_t max_detections = 100;  ///< The most boxes kept per image.
  float score_threshold = 0;          ///< Scores of at least this take part.
  float iou_threshold = 0.6F;         ///< From 0 to 1.
  /// Suppresses each class apart. Otherwise, in the fast form, each anchor competes with all others
  /// by its best score.
  bool regular = false;
  std::int64_t max_per_class = 100;        ///< In the regular form, the most boxes of one class.
  std::int64_t classes_per_detection = 1;  ///< In the fast form, the rows that each box gets.
  bool has_background = true;              ///< Whether column 0 of the scores is to be ignored.
  std::array<float, 4> weights = {10, 10, 5, 5};  ///< Divide the deltas; positive.
};

}  // namespace weft
#pragma GCC visibility pop

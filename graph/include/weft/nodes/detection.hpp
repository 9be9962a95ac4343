#pragma once

#include <weft/operators/box_transform.hpp>
#include <weft/operators/generate_proposals.hpp>
#include <weft/operators/non_max_suppression.hpp>
#include <weft/operators/non_zero.hpp>
#include <weft/operators/prior_boxes.hpp>
#include <weft/operators/ssd_postprocess.hpp>
#include <weft/operators/top_k.hpp>
#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// What `top_k` finds.
struct Ranked {
  Value values;   ///< The best first, in the input's type.
  Value indices;  ///< Where each lies along the axis, i32.
};

/// What `non_zero` finds.
struct Positions {
  Value indices;  ///< i32 [M, rank], with room for all M elements; -1 past the count.
  Value count;    ///< An i32 scalar: the rows in use. `first_rows` gives just those.
};

/// The boxes that survive a suppression, image by image. Each tensor has room for the most that the
/// limits allow; `graph.output(name, boxes, count)` reports only the rows that exist.
struct Detections {
  Value boxes;    ///< f32 [M, 4]; 0 past the count.
  Value scores;   ///< f32 [M]; 0 past the count.
  Value count;    ///< An i32 scalar: the rows of all images.
  Value classes;  ///< i32 [M]; -1 past the count.
  Value indices;  ///< i32 [M], each box's place among its image's; -1 past the count.
  Value images;   ///< i32 [M]; -1 past the count.
};

/// What `generate_proposals` finds, image by image and the best first.
struct Proposals {
  Value rois;    ///< [M, 5], each (image, x1, y1, x2, y2), as `roi_align` takes them.
  Value scores;  ///< f32 [M].
  Value count;   ///< An i32 scalar; rows past it are 0.
};

/// The optional inputs of `non_max_suppression`.
struct SuppressionInputs {
  Value labels = {};  ///< i32, a class for each box, as in torchvision's `batched_nms`.
  Value count = {};   ///< i32, how many boxes each image has.
};

/// Moves and resizes boxes by predicted deltas. Operator type "box_transform".
/// @param boxes [R, 4], or rois [R, 5]; f32, f16, or quantised to 8 or 16 bits.
/// @param deltas [R, 4 K] or [N, R, 4 K] for K classes; f32, f16, or quantised to 8 bits.
/// @param options the weights, clip, scale, pixel convention, and the image to clamp to.
/// @return corners with the deltas' shape and the boxes' type.
/// @throws Error on other types, rows that disagree, or a weight or scale that is not positive.
Value box_transform(const Value& boxes, const Value& deltas, const BoxTransform& options = {});

/// The largest or smallest elements along an axis. Operator type "top_k".
/// @param x any type and layout.
/// @param options k, the axis and the direction. Ties go to the lowest index; NaN is the largest.
/// @throws Error if there is no such axis, or it is shorter than k.
Ranked top_k(const Value& x, const TopK& options);

/// The indices of the elements that are not zero, in row-major order. Operator type "non_zero".
/// @param x any type and layout, not quantised. NaN is not zero.
/// @throws Error if it is quantised, or has more elements than an i32 counts.
Positions non_zero(const Value& x);

/// Drops each box that overlaps a better one of its class. Operator type "non_max_suppression".
/// @param boxes [R, 4], [R, 4 C] with a box per class, or either with a first axis of N images;
/// f32, f16, or quantised to 8 or 16 bits.
/// @param scores [R], [R, C] or [N, R, C] in any layout; f32, f16, or quantised to 8 bits.
/// @param options the thresholds, limits and order. `has_labels` and `has_count` follow `inputs`.
/// @param inputs labels in place of a class axis, and the number of boxes that exist.
/// @throws Error on other types, shapes that disagree, or a threshold or limit out of range.
Detections non_max_suppression(const Value& boxes, const Value& scores,
                               const NonMaxSuppression& options = {},
                               const SuppressionInputs& inputs = {});

/// The first stage of a two-stage detector. Operator type "generate_proposals".
/// @param scores [N, A, H, W]; f32, f16, or quantised to 8 bits. Channels last needs no copy.
/// @param deltas [N, 4 A, H, W], likewise.
/// @param anchors [A, 4], the corners at the first cell; f32, f16, or quantised to 8 or 16 bits.
/// @param options the image, which is required, the scales, thresholds and limits.
/// @throws Error on other types, shapes that disagree, or a parameter out of range.
Proposals generate_proposals(const Value& scores, const Value& deltas, const Value& anchors,
                             const GenerateProposals& options);

/// SSD's default boxes for one feature map. Operator type "prior_boxes".
/// @param features [N, C, H, W] of any type and layout; only its shape is used.
/// @param options the image and the sizes, which are required, and the aspect ratios.
/// @return f32 [H W A, 4], as fractions of the image.
/// @throws Error on a size, ratio or step that is not positive.
Value prior_boxes(const Value& features, const PriorBoxes& options);

/// Decodes and suppresses a one-stage detector's boxes. Operator type "ssd_postprocess".
/// @param deltas [N, R, 4]; f32, f16, or quantised to 8 bits.
/// @param scores [N, R, C], likewise.
/// @param anchors [R, 4] as centre and size; f32, f16, or quantised to 8 or 16 bits.
/// @param options the form, thresholds and limits.
/// @throws Error on other types, shapes that disagree, or a parameter out of range.
Detections ssd_postprocess(const Value& deltas, const Value& scores, const Value& anchors,
                           const SsdPostprocess& options = {});

}  // namespace weft
#pragma GCC visibility pop

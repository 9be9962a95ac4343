// What the detection operators' shape rules, references and plans have in common.
#pragma once

#include <string_view>

#include <weft/operators/generate_proposals.hpp>
#include <weft/operators/non_max_suppression.hpp>
#include <weft/operators/prior_boxes.hpp>
#include <weft/operators/ssd_postprocess.hpp>

namespace weft::detection {

// Scores and deltas are f32, f16 or 8-bit codes; boxes may also be 16-bit codes.
void require_prediction_type(const TensorInfo& tensor, std::string_view role);
void require_box_type(const TensorInfo& tensor, std::string_view role);
void require_positive(float value, std::string_view role);
void require_limit(std::int64_t limit, std::string_view role);
void require_image(const Dims& image);

// What a box's size has beyond the distance of its corners.
inline float extra_pixel(BoxConvention convention) {
  return convention == BoxConvention::TORCHVISION ? 0 : 1;
}

// The greatest coordinate that a decoded box keeps along x (0) or y (1).
float clamp_top(const BoxTransform& transform, int axis);

// A suppression's boxes and scores with all of their three axes.
TensorInfo boxes_by_image(const TensorInfo& boxes);
TensorInfo scores_by_image(const TensorInfo& scores);

// A suppression's limits, none greater than the scores [N, R, C] allow.
struct Limits {
  std::int64_t candidates;
  std::int64_t per_class;
  std::int64_t per_image;
};
Limits limits_of(const NonMaxSuppression& suppression, const Shape& scores);

// The outputs of a suppression, with room for `rows`.
std::vector<TensorInfo> detection_outputs(std::int64_t rows);

// The steps that the composite operators are made of.
BoxTransform transform_of(const GenerateProposals& proposals);
BoxTransform transform_of(const SsdPostprocess& ssd);
NonMaxSuppression suppression_of(const GenerateProposals& proposals);
NonMaxSuppression suppression_of(const SsdPostprocess& ssd);

// How many rows the fast form reports for a box, given the scores' shape; 1 in the regular form.
std::int64_t rows_per_box(const SsdPostprocess& ssd, const Shape& scores);

// The width and height of each box of a cell, in pixels.
std::vector<std::array<double, 2>> prior_sizes(const PriorBoxes& priors);

// Pixels per cell of the feature map along x (0) or y (1).
double prior_step(const PriorBoxes& priors, const Shape& features, int axis);

}  // namespace weft::detection

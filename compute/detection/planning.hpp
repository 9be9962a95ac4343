// From descriptors and tensors to plans.
#pragma once

#include <weft/operators/top_k.hpp>

#include "compute/detection/plans.hpp"
#include "compute/detection/rules.hpp"

namespace weft::detection {

Storage storage_of(const TensorInfo& tensor);

// All tensors are row-major.
DecodePlan plan_decode(const BoxTransform& transform, const TensorInfo& boxes,
                       const TensorInfo& deltas, const TensorInfo& output);

// The input is dense, and the outputs are dense in the same axis order.
TopKPlan plan_top_k(const TopK& top, const TensorInfo& input);

// Any strides, as long as a box's four numbers are adjacent.
SuppressionPlan plan_suppression(const NonMaxSuppression& suppression, const TensorInfo& boxes,
                                 const TensorInfo& scores);

GridPlan plan_grid(const GenerateProposals& proposals, const Shape& scores,
                   const TensorInfo& anchors);
GridPlan plan_grid(const PriorBoxes& priors, const Shape& features);

// The boxes of the first cell, four numbers each.
std::vector<float> first_cell(const PriorBoxes& priors, const Shape& features);

}  // namespace weft::detection

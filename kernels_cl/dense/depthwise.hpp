// Convolutions with small square windows over groups of 1, 2, 4 or 8 channels with as many filters,
// on GPUs. The sliding form runs all others with few filters in a group.
#pragma once

#include <optional>
#include <vector>

#include "compute/window.hpp"
#include "kernels_cl/dense/schedule.hpp"

namespace weft::opencl::dense {

struct DepthwiseSchedule {
  int pixels;  // An item computes this many neighbours, of `lanes` channels each.
  int lanes;
};

std::optional<DepthwiseSchedule> depthwise_schedule_for(const Problem& problem,
                                                        const DeviceInfo& device);

// For the tuner, on any device.
std::vector<DepthwiseSchedule> depthwise_candidates(const Problem& problem);

// For the plan: "depthwise 4x8".
std::string name_of(const Problem& problem, const DepthwiseSchedule& schedule);

std::unique_ptr<IFunction> make_product(const Problem& problem, const DepthwiseSchedule& schedule,
                                        const Operand& weights, const Device& device);

// The same kernel for max pooling, if it takes this window and these tensors as they lie.
std::optional<Selection> select_max_pool(const Window& window, const Signature& signature,
                                         const Device& device);

}  // namespace weft::opencl::dense

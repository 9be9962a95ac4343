// How the sources of this folder become the program of a form.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/depthwise.hpp"
#include "kernels_cl/dense/mma_schedule.hpp"

namespace weft::opencl::dense {

Program program_for(const Problem& problem, const Tile& tile, const DeviceInfo& device);
Program program_for(const Problem& problem, const MmaSchedule& schedule, const DeviceInfo& device);
Program program_for(const Problem& problem, const DepthwiseSchedule& schedule, bool maximum);

// Changes with any of those sources.
const std::string& source_digest();

}  // namespace weft::opencl::dense

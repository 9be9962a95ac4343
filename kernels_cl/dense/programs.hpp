// How the sources of this folder become the program of a form.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "kernels_cl/dense/block_schedule.hpp"
#include "kernels_cl/dense/depthwise.hpp"

namespace weft::opencl::dense {

Program program_for(const Problem& problem, const Tile& tile, const DeviceInfo& device);
// For one problem, or for siblings.
Program program_for(Problems problems, const MmaSchedule& schedule, const DeviceInfo& device);
Program program_for(const Problem& problem, const PatchSchedule& schedule,
                    const PatchWindow& window, const DeviceInfo& device);
Program block_program(const Problem& expansion, const BlockSchedule& schedule,
                      const PatchWindow& window, bool interleaves, const DeviceInfo& device);
Program program_for(const Problem& problem, const DepthwiseSchedule& schedule);
Program max_pool_program(const Problem& problem, const DepthwiseSchedule& schedule,
                         const DeviceInfo& device);

// For squeeze-and-excite, with vectors of `lanes` channels.
Program excitation_program(const Problem& squeeze, const Elementwise& hidden,
                           const Elementwise& gate, int lanes, int items);

// Changes with any source of a form that can be tuned.
const std::string& source_digest();

}  // namespace weft::opencl::dense

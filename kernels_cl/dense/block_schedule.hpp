// How a block is cut up for mma_block.cl.
#pragma once

#include "kernels_cl/dense/patch_schedule.hpp"

namespace weft::opencl::dense {

struct BlockSchedule : PatchSchedule {
  int in_slices;   // The most that x may have.
  int out_panels;  // Of a group.
};

// The fastest, for an expansion that suits matrix units and a projection to `columns`. None if no
// tile fits them and the device.
std::optional<BlockSchedule> block_schedule_for(const Problem& expansion, const PatchWindow& window,
                                                std::int64_t columns, const DeviceInfo& device);

}  // namespace weft::opencl::dense

// How the work-items of copy.cl share a move's loops.
#pragma once

#include "kernels_cl/copy/jobs.hpp"

namespace weft::opencl {

// How the steps that one work-item does lie along their loop. A partly written cache line must be
// finished soon, or the GPU reads it from memory first. Measured on an H100, adjacent steps do that
// best for one stream of output, and spread ones for several planes or several moves.
enum class Steps : std::uint8_t { ADJACENT, SPREAD };

// The job that moves an item for each index of `move`'s loops.
Job item_job(const CopyForm& form, Move move, Steps steps);

}  // namespace weft::opencl

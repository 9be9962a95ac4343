// How the work-items of copy_gathered.cl share a move's loops.
#pragma once

#include "kernels_cl/copy/jobs.hpp"

namespace weft::opencl {

// Whether `move` has narrow units, and writes them in dense stretches that are long enough.
bool suits_gather(const Move& move);

// Adds the jobs that together do `masked`, whose units have at most `CopyForm::kWord` bytes.
void add_gather_jobs(std::vector<Job>& jobs, MaskedMove masked, const DeviceInfo& device);

}  // namespace weft::opencl

// What the hardware can do, measured now, to put beside a kernel's rate.
#pragma once

#include <functional>

#include "benchmarks/support/case.hpp"

namespace weft::bench {

// Does a fixed amount of work as fast as the hardware can, and returns operations or bytes per
// second. Sampling it between a kernel's runs exposes both to the same noise.
using Ceiling = std::function<double()>;

// `work` is the bytes that a run moves; arithmetic ignores it.
Ceiling cpu_ceiling(Bound bound, double work, IThreadPool& threads);

// All memory bounds are a copy here. The queue must be able to time commands.
Ceiling opencl_ceiling(Bound bound, double work, const opencl::Device& device,
                       opencl::Queue& queue);

// The seconds per call of `run` over `repeats` calls: by the clock, or, given a queue, from the
// start of the first command to the end of the last.
double seconds_per_run(const std::function<void()>& run, int repeats, opencl::Queue* queue);

}  // namespace weft::bench

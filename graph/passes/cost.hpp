// Rough times in seconds, to choose between targets. Only their ratios matter.
#pragma once

#include <weft/graph_context.hpp>

namespace weft {

struct Work {
  double operations;
  double bytes;
};

double cpu_seconds(const Work& work, const GraphContext& context);
double opencl_seconds(const Work& work, const opencl::DeviceInfo& device);
double transfer_seconds(double bytes, const opencl::DeviceInfo& device);

// To enqueue one kernel, and to wait once for a queue; both measured on an H100.
inline constexpr double kLaunchSeconds = 4.7e-6;
inline constexpr double kWaitSeconds = 11e-6;

}  // namespace weft

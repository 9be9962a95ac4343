// On a GPU the number of launches is most of a small network's time. These passes make one OpenCL
// step of several, wherever kernels_cl/dense/fusion.hpp has a faster way.
#pragma once

#include "graph/network.hpp"

namespace weft {

// Only benchmarks and tests turn any off, to see what each gives.
struct LaunchFusions {
  bool blocks = true;       // Inverted-residual blocks.
  bool windows = true;      // A convolution with the max pool or depthwise convolution after it.
  bool means = true;        // Either of them with a global average.
  bool excitations = true;  // Squeeze-and-excite.
  bool shuffles = true;     // A convolution with a concatenation and a shuffle of the channels.
  bool siblings = true;     // Independent convolutions.
};

// Needs a build with OpenCL.
void fuse_launches(Network& network, const GraphContext& context, const LaunchFusions& fusions);

}  // namespace weft

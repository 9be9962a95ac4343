#pragma once

#include <weft/opencl_tuner.hpp>
#include <weft/session.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Finds the fastest OpenCL kernel for each convolution and matrix product that the graph places on
/// the context's device for these inputs, by running it once and then timing the candidates. Each
/// candidate's answer is checked first. The winners are kept on disk, and all later plans with
/// equal layers use them, in any process. Nothing else should run on the device meanwhile.
/// @throws Error if the context has no OpenCL device, or as `compile` and `Session::run` do.
std::vector<opencl::TunedLayer> tune(const Graph& graph, const GraphContext& context,
                                     Bindings inputs, const opencl::TuningProgress& progress = {});

}  // namespace weft
#pragma GCC visibility pop

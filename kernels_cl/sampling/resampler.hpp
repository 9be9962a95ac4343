// The one kernel of the sampling operators.
#pragma once

#include <weft/opencl_kernel.hpp>

#include "compute/sampling/resampling.hpp"
#include "kernels_cl/sampling/resample_arguments.hpp"

namespace weft::opencl::resample {

// What an operator adds to the engine. An input that it lacks has a number past the last.
struct Sampler {
  Program program;
  Geometry geometry;
  std::size_t boxes;
  std::size_t indices;
  std::size_t count;
  std::vector<std::int32_t> list = {};  // If not empty, it takes the place of the indices.
};

// The engine's program around `taps`, which defines what resample_arguments.cl asks for.
Program program_with(std::string_view taps);

// Why the kernel cannot make the output; empty if it can.
std::string refusal_of(const Signature& signature);

// The output is [K, C, H, W]. The sampler stands in for the resampling's placement.
std::unique_ptr<IFunction> make_resampler(const sampling::Resampling& resampling,
                                          const Sampler& sampler, const Signature& signature,
                                          const Device& device);

}  // namespace weft::opencl::resample

#pragma once

#include <string>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Where a node should run.
enum class TargetHint : std::uint8_t {
  DONT_CARE,   ///< Wherever the estimate says that it is fastest; never the reference.
  NEON,        ///< The CPU's vector kernels, on any processor.
  CPU = NEON,  ///< The same.
  OPENCL,      ///< The context's OpenCL device.
  REFERENCE,   ///< Plain loops in double precision: a slow second opinion.
};

/// "auto", "cpu", "opencl" or "reference".
std::string to_string(TargetHint target);

/// Wishes for a node. Where one cannot be served, the plan says what happened instead.
struct GraphHints {
  TargetHint target = TargetHint::DONT_CARE;                     ///< Where to run.
  ConvolutionMethod convolution = ConvolutionMethod::AUTOMATIC;  ///< How to convolve.
  Precision precision = Precision::F32;                          ///< How narrow arithmetic may be.
};

}  // namespace weft
#pragma GCC visibility pop

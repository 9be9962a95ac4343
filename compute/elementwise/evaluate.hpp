// What each element-wise function means, in double precision. Kernels never use this.
#pragma once

#include <vector>

#include <weft/operators/elementwise.hpp>

namespace weft {

// Kernels keep a chain's values in arrays of fixed size.
inline constexpr int kMaxChainInputs = 10;
inline constexpr int kMaxChainSteps = 128;

// Throws unless the chain is within those limits, and every step reads earlier values and has valid
// parameters.
void check_steps(const Elementwise& chain);

// The chain's result. `values` holds one element of each input, and gains each step's result.
double evaluate(const Elementwise& chain, std::vector<double>& values);

}  // namespace weft

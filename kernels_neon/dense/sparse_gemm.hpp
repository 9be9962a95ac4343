#pragma once

#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// A product by constant weights, plain or paired. Where that can pay, it counts the zeros in each
// block of rows, and skips them if there are enough; see sparse_kernels.hpp.
std::unique_ptr<const IEngine> make_sparse_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                       const Factors<float>& factors,
                                                       const Device& device);

// For constant weights that are not paired.
Factors<float> constant_factors(std::int64_t columns, ConvolutionMethod wanted,
                                const Device& device);

}  // namespace weft::cpu

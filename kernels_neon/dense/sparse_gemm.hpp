#pragma once

#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// The plain product by constant weights. Where that can pay, it counts the zeros in each block of
// rows, and skips them if there are enough; see sparse_kernels.hpp.
std::unique_ptr<const IEngine> make_sparse_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                       ConvolutionMethod wanted,
                                                       const Device& device);

}  // namespace weft::cpu

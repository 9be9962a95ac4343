#pragma once

#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// For a loader whose blocks are single rows of one segment: fully connected layers at batch 1.
// Weights that are read `in_place` have adjacent columns.
std::unique_ptr<const IEngine> make_row_product_engine(std::unique_ptr<const ILoader> loader,
                                                       bool in_place, const Device& device);

}  // namespace weft::cpu

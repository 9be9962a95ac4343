#pragma once

#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// Where the usual tile is two vectors wide, an odd vector of columns has too few sums to keep the
// multipliers busy. This product has a lower tile of three vectors. Empty for other
// instruction sets.
struct OddWidthKernels {
  GemmKernels product;
};

}  // namespace weft::cpu

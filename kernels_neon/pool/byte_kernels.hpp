// Sweeps from bytes to bytes, whose lanes are adjacent. Nothing past them is read.
#pragma once

#include "kernels_neon/pool/sweep_kernels.hpp"

namespace weft {
struct Rounding;
}

namespace weft::cpu {

// Gives the codes of (sum - taps x `zero_point`) x the sweep's scale.
using MeanKernel = void (*)(const Sweep&, std::int32_t zero_point, const Rounding&);

struct BytePoolKernels {
  SweepKernel (*maximum)(DataType type);
  MeanKernel (*mean)(DataType type);
};

}  // namespace weft::cpu

// Element-wise loops that give 8-bit codes, each over one block of typed_kernels.hpp.
#pragma once

#include "kernels_neon/elementwise/typed_kernels.hpp"

namespace weft::cpu {

struct CodeBlockKernels {
  // Their z is a `CodeFormula`.
  BlockKernel (*arithmetic)(bool multiplies, DataType x, DataType y);
  // Its z is the table's 256 bytes.
  BlockKernel lookup;
};

}  // namespace weft::cpu

// Element-wise loops that give 8-bit codes, each over one block of typed_kernels.hpp.
#pragma once

#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/elementwise/typed_kernels.hpp"

namespace weft::cpu {

struct CodeBlockKernels {
  // Their z is a `CodeFormula`.
  BlockKernel (*arithmetic)(bool multiplies, DataType x, DataType y);
  // Its z is the table's 256 bytes.
  BlockKernel lookup;
  // For the epilogue of a product. `from` lies as `to` does, whose columns are adjacent; it may be
  // the same memory.
  void (*look_up_rows)(const std::uint8_t* table, const std::uint8_t* from, const StoredBlock& to);
};

}  // namespace weft::cpu

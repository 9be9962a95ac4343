// Runs a kernel that is written for dense blocks over tensors that broadcast, in any layout.
#pragma once

#include <array>

#include <weft/cpu_target.hpp>

#include "kernels_neon/elementwise/typed_kernels.hpp"

namespace weft::cpu {

struct BlockRecipe {
  BlockKernel kernel = nullptr;
  // Between a block of a tensor and the kernel's lanes; null where it takes that as it is.
  std::array<BlockKernel, 3> from_inputs = {};
  BlockKernel to_output = nullptr;
  std::shared_ptr<const void> parameters = {};  // The kernel's z, if it has fewer inputs.
};

std::unique_ptr<IFunction> make_block_pass(BlockRecipe recipe, const Signature& signature, Isa isa);

}  // namespace weft::cpu

// Runs kernels that are written for dense blocks over tensors that broadcast, in any layout.
#pragma once

#include <weft/cpu_target.hpp>

#include "kernels_neon/elementwise/typed_kernels.hpp"

namespace weft::cpu {

// What is done to each block. Values are numbered: first the inputs, then each step's result. The
// last is the output.
struct BlockProgram {
  struct Step {
    BlockKernel kernel;
    DataType type;  // Of its result.
    std::vector<int> operands;
    std::shared_ptr<const void> parameters = {};  // The kernel's z, if it has fewer operands.
  };

  struct Value {
    DataType type;
    bool single;  // Whether it follows from tensors of one element.
  };

  std::vector<Value> values;
  std::vector<Step> steps;

  explicit BlockProgram(Operands inputs);

  // Gives the number of its result.
  int add(Step step);
  // Whether a block of every value fits the first-level cache, as a pass needs.
  bool fits() const;
};

Selection select_block_pass(const char* name, BlockProgram program, Signature signature,
                            const Device& device);

}  // namespace weft::cpu

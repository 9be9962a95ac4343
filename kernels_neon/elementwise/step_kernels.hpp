// One element-wise function over a block of float32 rows.
#pragma once

#include <cstdint>

#include "compute/elementwise/formulas.hpp"

namespace weft::cpu {

// Rows of adjacent floats, or, for a uniform operand, one float that stands for each whole row.
struct FloatRows {
  float* data;
  std::int64_t stride;  // From row to row; zero repeats one row.
};

// The result may be an operand, but must not overlap one in any other way.
struct StepArguments {
  FloatRows x;
  FloatRows y;
  FloatRows result;
  std::int64_t rows;
  std::int64_t columns;  // At least one.
  float alpha;
  float beta;
};

using StepKernel = void (*)(const StepArguments&);

// Null where the function has no such form.
struct StepForms {
  StepKernel plain;
  StepKernel uniform_x;
  StepKernel uniform_y;
};

struct StepKernels {
  StepForms of[kElementOpCount];
  StepForms copy;
};

}  // namespace weft::cpu

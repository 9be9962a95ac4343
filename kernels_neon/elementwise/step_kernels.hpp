// One element-wise function over a block of float32 rows.
#pragma once

#include <cstdint>

#include "compute/elementwise/formulas.hpp"

namespace weft::cpu {

// Rows of adjacent floats, or, for a uniform operand, one float that stands for each whole row.
struct FloatRows {
  float* data;
  std::int64_t stride;   // From row to row; zero repeats one row.
  bool fetches = false;  // Whether the loop prefetches what follows.
};

// The result may be an operand, but must not overlap one in any other way.
struct StepArguments {
  FloatRows x;
  FloatRows y;
  FloatRows z;
  FloatRows result;
  std::int64_t rows;
  std::int64_t columns;  // At least one.
  float alpha;
  float beta;
  bool streams;  // May store around the caches; the result is then no operand.
};

using StepKernel = void (*)(const StepArguments&);

// Such a function takes a uniform operand only as its y.
constexpr bool commutes(ElementOp op) { return op == ElementOp::ADD || op == ElementOp::MUL; }

// Null where the function has no such form.
struct StepForms {
  StepKernel plain;
  StepKernel uniform_x;
  StepKernel uniform_y;
};

// Two steps in one loop, second(first(x, y), z), where z has the form of y. The parameters are the
// second's. These pairs are common, and so cheap that a pass for each would not keep up with
// memory.
struct StepPair {
  ElementOp first;
  ElementOp second;
};

inline constexpr StepPair kStepPairs[] = {{ElementOp::MUL, ElementOp::ADD},
                                          {ElementOp::SUB, ElementOp::MUL},
                                          {ElementOp::ADD, ElementOp::RELU},
                                          {ElementOp::ABS, ElementOp::ADD}};
inline constexpr int kStepPairCount = sizeof kStepPairs / sizeof(StepPair);

struct StepKernels {
  StepForms of[kElementOpCount];
  StepForms of_pair[kStepPairCount];
  StepForms copy;
  void (*finish_streaming)();  // Before another thread reads; null if the steps cannot stream.
};

}  // namespace weft::cpu

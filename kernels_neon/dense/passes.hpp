#pragma once

#include <vector>

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// A stretch of the depth whose part of a panel stays in cache while every row of a block meets it.
struct Pass {
  std::int64_t first_step = 0;
  std::int64_t depth = 0;
  std::vector<Segment> segments = {};
};

// Joins adjacent segments, and cuts them into nearly equal passes of whole cache lines, and of
// about `limit` steps at most. There is always one pass.
std::vector<Pass> passes_of(const std::vector<Segment>& segments, std::int64_t limit);

// Only the last pass of a product has the bias and the epilogue.
template <class Destination>
Destination destination_of_pass(const Destination& to, bool last) {
  return last ? to : Destination{to.data, to.stride};
}

// The passes that hold any of `steps`; one at least.
Range passes_over(const std::vector<Pass>& passes, Range steps);

}  // namespace weft::cpu

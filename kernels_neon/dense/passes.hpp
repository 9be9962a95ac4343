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

// The passes that hold any of `steps`; one at least.
Range passes_over(const std::vector<Pass>& passes, Range steps);

}  // namespace weft::cpu

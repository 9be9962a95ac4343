#pragma once

#include <gtest/gtest.h>

#include "tests/graph/graph_test.hpp"

namespace weft::test {

// Checks a function of the graph API on each target.
// OpenCL builds programs for most new shapes, so it takes only the first trials.
inline void expect_function(const std::function<Value(const Value&)>& function, const Tensor& x,
                            const Reals& expected, double tolerance, int trial = 0) {
  Graph graph;
  const Value y = function(graph.input_like("x", x.info));
  graph.output("y", y);
  for (const TargetHint target : fast_targets()) {
    if (target == TargetHint::OPENCL && trial > 0) continue;
    EXPECT_LE(relative_error(result_on(target, graph, x), tensor_of(y.info(), expected)), tolerance)
        << "trial " << trial << " on " << to_string(target);
  }
}

}  // namespace weft::test

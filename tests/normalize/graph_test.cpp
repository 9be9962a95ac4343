#include "tests/graph/graph_test.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace weft::test {
namespace {

void expect_result(const std::function<Value(const Value&)>& function, const Shape& shape,
                   const Reals& x, const Reals& expected) {
  const TensorInfo info(DataType::F32, shape);
  Graph graph;
  graph.output("y", function(graph.input_like("x", info)));
  for (const TargetHint target : fast_targets()) {
    EXPECT_LT(
        relative_error(result_on(target, graph, tensor_of(info, x)), tensor_of(info, expected)),
        1e-6);
  }
}

TEST(NormalizeGraph, Softmax) {
  expect_result([](const Value& x) { return softmax(x, 0); }, {2, 1}, {0, std::log(3)},
                {0.25, 0.75});
  expect_result([](const Value& x) { return log_softmax(x); }, {1, 2}, {1000, 0}, {0, -1000});
}

TEST(NormalizeGraph, BatchNorm) {
  const auto pair = [](float a, float b) { return Tensor({2}, std::vector{a, b}); };
  const auto normalise = [&](const Value& x) {
    return batch_norm(x, pair(2, 6), pair(10, 20), pair(1, -1), pair(3, 8), {.epsilon = 1});
  };
  expect_result(normalise, {1, 2, 2}, {1, 5, 0, 2}, {10, 14, 22, 26});
}

TEST(NormalizeGraph, NormsByOwnStatistics) {
  const Tensor pair({2}, std::vector{2.0F, 10.0F});
  const auto expect = [](const std::function<Value(const Value&)>& function,
                         const Reals& expected) {
    expect_result(function, {1, 2, 2}, {1, 7, 7, 1}, expected);
  };
  using X = const Value&;
  expect([&](X x) { return layer_norm(x, {}, pair, {.epsilon = 0}); }, {1, 11, 3, 9});
  expect([&](X x) { return rms_norm(x, pair, {.epsilon = 0}); }, {0.4, 14, 2.8, 2});
  expect([&](X x) { return instance_norm(x, pair, pair, 0); }, {0, 4, 20, 0});
  expect([&](X x) { return group_norm(x, 1, pair, {}, 27); }, {-1, 1, 5, -5});
  expect([&](X x) { return l2_normalize(x, 1, 10); }, {0.1, 0.7, 0.7, 0.1});
  EXPECT_TRUE(fails_with([&] { group_norm(reshape(pair, {1, 2}), 3); }, {"groups is 3"}));
  EXPECT_TRUE(fails_with([&] { layer_norm(pair, 1.0F); }, {"shape []", "expected [2]"}));
}

// With these options each element is divided by its window's sum of squares.
TEST(NormalizeGraph, LrnAcrossChannelsAndInMaps) {
  const Reals x{1, 2, 3, 4};
  expect_result([](const Value& x) { return lrn(x, {2, 2, 1, 0}); }, {1, 4}, x,
                {1.0 / 5, 2.0 / 13, 3.0 / 25, 4.0 / 16});
  expect_result([](const Value& x) { return lrn_in_map(x, {3, 3, 1, 0}, 1); }, {1, 1, 2, 2}, x,
                {1.0 / 5, 2.0 / 5, 3.0 / 25, 4.0 / 25});
  expect_result([](const Value& x) { return lrn_in_map(x, {2, 4, 1, 0}); }, {1, 1, 2, 2}, x,
                {1.0 / 30, 2.0 / 20, 3.0 / 25, 4.0 / 16});
  Graph graph;
  EXPECT_TRUE(
      fails_with([&] { lrn_in_map(graph.input("x", {1, 2, 3})); }, {"axes is 2", "[1, 2, 3]"}));
}

}  // namespace
}  // namespace weft::test

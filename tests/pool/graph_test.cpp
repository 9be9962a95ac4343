#include "tests/graph/graph_test.hpp"

#include <gtest/gtest.h>

namespace weft::test {
namespace {

TEST(PoolGraph, PoolsByWindowAndGlobally) {
  const Tensor image = tensor_of({DataType::F32, {1, 2, 2, 2}}, {3, 4, -6, 8, -1, -1, -7, -1});
  Graph graph;
  const Value x = graph.input_like("x", image.info);
  const std::vector<std::pair<Value, Reals>> results{
      {max_pool(x, {.window = {2, 1}}), {3, 8, -1, -1}},
      {average_pool(x, {.window = {1, 2}}), {3.5, 1, -1, -4}},
      {l2_pool(x, {.window = {1, 2}, .stride = {2, 2}}), {3.535534, 1}},
      {global_average_pool(x), {2.25, -2.5}},
      {global_max_pool(x), {8, -1}}};
  for (std::size_t i = 0; i < results.size(); ++i)
    graph.output(std::to_string(i), results[i].first);
  EXPECT_EQ(results.back().first.shape(), (Shape{1, 2, 1, 1}));

  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    session.run({{"x", image}});
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Tensor expected = tensor_of(results[i].first.info(), results[i].second);
      EXPECT_LT(relative_error(session.output(std::to_string(i)), expected), 1e-6) << i;
    }
  }
}

TEST(PoolGraph, AGlobalPoolNeedsASpatialAxis) {
  Graph graph;
  EXPECT_TRUE(
      fails_with([&] { global_max_pool(graph.input("x", {2, 3})); }, {"[2, 3]", "spatial"}));
}

}  // namespace
}  // namespace weft::test

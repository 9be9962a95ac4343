#include <cmath>

#include "tests/graph/expect_function.hpp"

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

TEST(PoolGraph, LpPoolSumsWhateverAWindowHolds) {
  const Tensor x = tensor_of({DataType::F32, {1, 1, 3}}, {3, -4, -2});
  const auto expect = [&](float p, const Reals& expected) {
    const PoolOptions options{.window = {2}, .stride = {2}, .ceil_mode = true};
    expect_function([&](const Value& in) { return lp_pool(in, p, options); }, x, expected, 1e-6, 1);
  };
  expect(1, {7, 2});
  expect(2, {5, 2});
  expect(3, {std::cbrt(91), 2});
  EXPECT_TRUE(fails_with([&] { lp_pool(x, 0, {{2}}); }, {"p is 0"}));
}

TEST(PoolGraph, IndicesNameTheFirstMaximumAndNeverThePadding) {
  const Tensor x = tensor_of({DataType::F32, {1, 2, 3}}, {-INFINITY, 5, 5, 1, 9, NAN});
  const PoolOptions options{.window = {2}, .padding = {1}};
  expect_function([&](const Value& in) { return max_pool_indices(in, options); }, x,
                  {0, 1, 1, 2, 3, 4, 5, 5}, 0);
  EXPECT_TRUE(fails_with([&] { max_pool_indices(x, {{1}, {}, {1}}); }, {"nothing but padding"}));
}

TEST(PoolGraph, UnpoolingPutsTheMaximaBack) {
  const PoolOptions options{.window = {2, 2}, .stride = {2, 2}};
  const auto there_and_back = [&](const Value& in) {
    return max_unpool(max_pool(in, options), max_pool_indices(in, options), {2, 2});
  };
  const TensorInfo info(DataType::I8, {2, 1, 2, 2}, {0.5F, 3});
  expect_function(there_and_back, tensor_of(info, {1, 4, 2, 3, -5, -6, -1, -2}),
                  {0, 4, 0, 0, 0, 0, -1, 0}, 0, 1);
}

TEST(PoolGraph, UnpoolingFillsTheCallersMemoryInOneStep) {
  Graph graph;
  const std::vector<Dimension> shape{1, 3, 20, 20};
  graph.output(
      "y", max_unpool(graph.input("x", shape), graph.input("at", shape, DataType::I64), {40, 40}));
  const Plan plan = session_for(graph, TargetHint::CPU).plan();
  EXPECT_EQ(count_steps(plan, PlanStep::Kind::COPY), 0);
  EXPECT_EQ(plan.weight_bytes, sizeof(float));
}

TEST(PoolGraph, AGlobalPoolNeedsASpatialAxis) {
  Graph graph;
  EXPECT_TRUE(
      fails_with([&] { global_max_pool(graph.input("x", {2, 3})); }, {"[2, 3]", "spatial"}));
}

}  // namespace
}  // namespace weft::test

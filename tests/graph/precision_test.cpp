// The precision hint on OpenCL.
#include <gtest/gtest.h>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

// Outputs "y" and, from the middle, "features".
Graph small_network(Precision precision) {
  Random random;
  Graph graph;
  graph.hints().precision = precision;
  const Value x = graph.input("x", {{"batch", 1}, 4, 6, 6});
  const Value features =
      relu(conv2d(x, random.floats({8, 4, 3, 3}), random.floats({8}))).named("conv");
  const Value pooled = max_pool(features, {.window = {2, 2}, .stride = {2, 2}}).named("pool");
  const Value scores =
      linear(flatten(pooled), random.tensor({DataType::F32, {5, 32}}, -0.1, 0.1)).named("fc");
  graph.output("y", softmax(scores).named("softmax"));
  graph.output("features", features);
  return graph;
}

TEST(Precision, NarrowsProductsAndWhatLiesBetweenThem) {
  const Graph graph = small_network(Precision::F16);
  Session session = session_for(graph, TargetHint::OPENCL);
  const Plan& plan = session.plan();
  for (const char* name : {"conv", "pool", "fc"}) {
    EXPECT_EQ(plan.step_of(name).outputs[0].type, DataType::F16) << name;
    EXPECT_EQ(plan.step_of(name).note, "") << name;
  }
  EXPECT_EQ(plan.step_of("softmax").note, "computes in f32");
  EXPECT_EQ(std::ranges::count(plan.steps, "cast", &PlanStep::operators), 3);

  Session exact = session_for(graph, TargetHint::REFERENCE);
  const Tensor x = Random().floats({1, 4, 6, 6});
  EXPECT_LT(relative_error(result_of(session, x), result_of(exact, x)), 5e-3);
  EXPECT_EQ(session.output("features").info.type, DataType::F32);
  EXPECT_LT(relative_error(session.output("features"), exact.output("features")), 2e-3);
}

TEST(Precision, NarrowInputsAndOutputsNeedNoCast) {
  Random random;
  Graph graph;
  graph.hints().precision = Precision::F16;
  const Value x = cast(graph.input("x", {3, 8}, DataType::F16), DataType::F32);
  graph.output("y", cast(linear(x, random.floats({5, 8})), DataType::F16));
  Session session = session_for(graph, TargetHint::OPENCL);
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 1);
  const Tensor halves = random.tensor({DataType::F16, {3, 8}});
  EXPECT_LT(
      relative_error(result_of(session, halves), result_on(TargetHint::REFERENCE, graph, halves)),
      2e-3);
}

TEST(Precision, PlansShareTheNarrowedWeights) {
  const Model model = compile(small_network(Precision::F16), context_for(TargetHint::OPENCL));
  Session session{model};
  const std::size_t bytes = model.packed_bytes();
  EXPECT_GE(bytes, 2U * (8 * 36 + 5 * 32));
  const Session another{model};
  result_of(session, Random().floats({2, 4, 6, 6}));
  EXPECT_EQ(model.packed_bytes(), bytes);
}

}  // namespace
}  // namespace weft::test

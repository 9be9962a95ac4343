// The precision hint on OpenCL.
#include <gtest/gtest.h>

#include "tests/graph/graph_test.hpp"
#include "tests/save/round_trip.hpp"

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

TEST(Precision, ATinyScaleStaysOutOfTheWeights) {
  Random random;
  Graph graph;
  graph.hints().precision = Precision::F16;
  const Value product =
      linear(graph.input("x", {4, 64}), random.tensor({DataType::F32, {16, 64}}, -0.02, 0.02));
  graph.output("y", slice(product, {{0}, {8}, {}, {1}}) * 1e-4F);
  const Tensor x = random.tensor({DataType::F32, {4, 64}}, -30, 30);
  EXPECT_LT(relative_error(result_on(TargetHint::OPENCL, graph, x),
                           result_on(TargetHint::REFERENCE, graph, x)),
            2e-3);
}

TEST(Precision, NormsBetweenProductsNeedNoCasts) {
  Random random;
  Graph graph;
  graph.hints().precision = Precision::F16;
  const auto layer = [&](const Value& x) { return linear(x, random.floats({12, 12})); };
  const Value x = graph.input("x", {3, 12});
  const Value normal = layer_norm(layer(x), random.floats({12}), random.floats({12})).named("norm");
  const Value last = layer(softmax(layer(normal)).named("softmax"));
  graph.output("y", softmax(last).named("result"));

  Session session = session_for(graph, TargetHint::OPENCL);
  const Plan& plan = session.plan();
  EXPECT_EQ(plan.step_of("norm").outputs[0].type, DataType::F16);
  EXPECT_EQ(plan.step_of("softmax").outputs[0].type, DataType::F16);
  EXPECT_EQ(plan.step_of("result").outputs[0].type, DataType::F32);
  EXPECT_EQ(std::ranges::count(plan.steps, "cast", &PlanStep::operators), 2);
  const Tensor values = random.floats({3, 12});
  EXPECT_LT(
      relative_error(result_of(session, values), result_on(TargetHint::REFERENCE, graph, values)),
      5e-3);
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

// In 16 bits this bias would be 2048, and cancel the product.
TEST(Precision, BiasesStayInFloat32) {
  Graph graph;
  graph.hints().precision = Precision::F16;
  const Tensor weights({1, 1}, std::vector{-2048.0F});
  graph.output("y", linear(graph.input("x", {1, 1}), weights, Tensor({1}, std::vector{2048.25F})));
  const Tensor y = result_on(TargetHint::OPENCL, graph, Tensor({1, 1}, std::vector{1.0F}));
  EXPECT_EQ(y.elements<float>()[0], 0.25F);
}

TEST(Precision, NarrowProductsWithFloat32BiasesCanBeSaved) {
  Random random;
  const auto halves = [&](const Shape& shape) { return random.tensor({DataType::F16, shape}); };
  const Tensor x = halves({1, 2, 3, 3});
  Graph graph;
  const Value y = conv2d(graph.input_like("x", x.info), halves({4, 2, 2, 2}), random.floats({4}));
  graph.output("y", linear(y, halves({5, 2}), random.floats({5})));
  expect_identical(graph, reloaded(graph), {{"x", x}});
  EXPECT_TRUE(fails_with([&] { linear(y, halves({5, 2}), random.tensor({DataType::BF16, {5}})); },
                         {"the bias has type bf16; expected f16 or f32"}));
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

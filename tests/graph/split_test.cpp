#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using Values = std::vector<Value>;
using enum PlanStep::Kind;

Tensor list_of(const Reals& values) {
  return tensor_of({DataType::F32, {std::ssize(values)}}, values);
}

Value above(const Value& x, const Value& least) {
  const Positions found = non_zero(less(least, x));
  return gather_nd(x, first_rows(found.indices, found.count));
}

// The positive elements, and of those the ones above their mean, doubled.
Graph twice_filtered() {
  Graph graph;
  const Value positive = above(graph.input("x", {6}), 0.0F);
  graph.output("y", (above(positive, reduce_mean(positive)) * 2.0F).named("doubled"));
  return graph;
}

TEST(Split, TheRestIsPlannedForTheSizesFound) {
  std::vector<TargetHint> targets = fast_targets();
  targets.push_back(TargetHint::REFERENCE);
  for (const TargetHint target : targets) {
    Session session = session_for(twice_filtered(), target);
    EXPECT_EQ(session.plan().steps.back().kind, SPLIT);
    EXPECT_EQ(to_reals(result_of(session, list_of({-1, -2, -3, -4, -5, -6}))), Reals{});
    EXPECT_EQ(to_reals(result_of(session, list_of({1, 9, 2, 8, 3, 7}))), (Reals{18, 16, 14}));
    EXPECT_EQ(to_reals(result_of(session, list_of({1, -9, 2, 8, -3, 7}))), (Reals{16, 14}));

    const Plan& plan = session.plan();
    EXPECT_EQ(count_steps(plan, SPLIT), 2);
    EXPECT_EQ(count_steps(plan, INPUT), 1);
    EXPECT_EQ(plan.step_of("doubled").target, target);
    EXPECT_EQ(plan.step_of("doubled").outputs.at(0).shape, Shape{2});
    EXPECT_FALSE(first_difference(twice_filtered(), context_for(target),
                                  {{"x", list_of({1, 9, 2, 8, 3, 7})}}));
  }
}

TEST(Split, AProfileNumbersItsSourcesAsThePlanDoes) {
  Session session = session_for(twice_filtered(), TargetHint::CPU);
  const Profile profile = session.profile({{"x", list_of({1, 9, 2, 8, 3, 7})}});
  const auto doubled = std::ranges::find(profile.entries, "doubled",
                                         [](const Profile::Entry& at) { return at.step.name(); });
  ASSERT_NE(doubled, profile.entries.end());
  EXPECT_EQ(doubled->step.sources, session.plan().step_of("doubled").sources);
}

TEST(Split, MoreSizesThanPlansShareOneCopyOfTheWeights) {
  Random random;
  const Tensor weights = random.floats({8, 4, 3, 3});
  const Tensor filters = random.floats({4, 4, 1, 1});
  Graph graph;
  const Value features = conv2d(graph.input("x", {12, 4, 5, 5}), filters);
  const Value kept = first_rows(features, graph.input("n", {}, DataType::I32));
  graph.output("y", conv2d(kept, weights).on(TargetHint::CPU));
  graph.output("all", conv2d(features, weights).on(TargetHint::CPU));
  const Tensor x = random.floats({12, 4, 5, 5});
  std::vector<GraphContext> contexts{context_for(TargetHint::CPU)};
  for (const char* device : {"opencl", "opencl_posing"}) {
    if (WEFT_HAS_OPENCL) contexts.push_back(context_for(TargetHint::OPENCL, device));
  }
  for (const GraphContext& context : contexts) {
    const Model model = compile(graph, context);
    Session session{model};
    const std::size_t packed = model.packed_bytes();
    for (const std::int32_t n : {12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 12, 0, -3, 99}) {
      session.run({{"x", x}, {"n", std::vector{n}}});
      TensorView expected = session.output("all");
      expected.info.shape[0] = std::clamp(n, 0, 12);
      EXPECT_LE(relative_error(session.output("y"), expected), 1e-5) << n;
    }
    EXPECT_LE(model.packed_bytes(), 2 * packed);
  }
}

TEST(Split, ALayerReadsComputedValuesAndAnErrorLeavesTheSessionUsable) {
  const auto in_rows = [](const Values& in) -> Values {
    return {reshape(in[0], {static_cast<std::int64_t>(to_reals(*in[1].constant()).at(0)), -1})};
  };
  Graph graph;
  const Value x = graph.input("x", {6});
  Layer layer{.build = in_rows, .name = "fit", .reads_values = {1}};
  EXPECT_TRUE(fails_with([&] { add_layer(layer, {x, reduce_max(x)}); }, {"input 1", "examples"}));
  layer.examples = {{DataType::F32, {1, 6}}};
  const Value rows = transpose(add_layer(layer, {x, reduce_max(x)})[0]);
  EXPECT_TRUE(is_example(rows) && !is_example(x));
  graph.output("y", rows);

  Session session = session_for(graph, TargetHint::CPU);
  EXPECT_EQ(result_of(session, list_of({0, 0, 1, 1, 2, 3})).info.shape, (Shape{2, 3}));
  EXPECT_TRUE(fails_with([&] { result_of(session, list_of({0, 0, 0, 0, 0, 4})); }, {"\"fit\""}));
  std::vector<float> small(5);
  const Tensor both = list_of({0, 0, 1, 1, 2, 2});
  EXPECT_TRUE(fails_with([&] { session.run({{"x", both}}, {{"y", small}}); }, {"room for 5"}));
  session.run({{"x", both}}, {{"y", TensorView(both.data, {DataType::F32, {3, 2}})}});
  EXPECT_EQ(to_reals(both), (Reals{0, 1, 0, 2, 1, 2}));
  EXPECT_EQ(std::ranges::count(session.profile({{"x", both}}).entries, SPLIT,
                               [](const Profile::Entry& entry) { return entry.step.kind; }),
            1);
}

TEST(Split, AnExampleOfAnotherTypeIsAnError) {
  Graph graph;
  const Layer layer{.build = [](const Values& in) { return in; },
                    .examples = {{DataType::U8, {2}}}};
  graph.output("y", add_layer(layer, {graph.input("x", {2})})[0]);
  EXPECT_TRUE(fails_with([&] { session_for(graph, TargetHint::CPU); }, {"f32[2]", "u8[2]"}));
}

}  // namespace
}  // namespace weft::test

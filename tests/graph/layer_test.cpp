#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using Values = std::vector<Value>;

Tensor counting(const Shape& shape) {
  Reals values(shape.product());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  return tensor_of({DataType::F32, shape}, values);
}

Values length_of(const Values& in) { return {static_cast<float>(in[0].shape()[0])}; }

TEST(Layer, IsBuiltAgainForEachShapeAndWhatFollowsFromShapesFolds) {
  Graph graph;
  const Value x = graph.input("x", {{"length", 2}});
  const Value twice_the_length = add_layer({length_of}, {x}).front() * 2.0F;
  const auto scale = [](const Values& in) -> Values {
    EXPECT_FALSE(in[1]);
    return {{}, in[0] * static_cast<float>(to_reals(*in[2].constant()).at(0))};
  };
  const Values results = add_layer({scale, "scale", "Scale"}, {x, {}, twice_the_length});
  EXPECT_FALSE(results.at(0));
  graph.output("y", results.at(1));
  graph.place_operator("Scale", TargetHint::REFERENCE);

  Session session = session_for(graph, TargetHint::CPU);
  EXPECT_EQ(to_reals(result_of(session, counting({3}))), (Reals{0, 6, 12}));
  EXPECT_EQ(to_reals(result_of(session, counting({2}))), (Reals{0, 4}));
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 1);
  EXPECT_EQ(session.plan().step_of("scale").target, TargetHint::REFERENCE);
}

TEST(Layer, KeepsOneCopyOfItsWeightsAcrossPlans) {
  Graph graph;
  const auto product = [](const Values& in) -> Values { return {linear(in[0], transpose(in[1]))}; };
  graph.output("y",
               add_layer({product}, {graph.input("x", {{"rows", 64}, 64}), counting({64, 64})})[0]);
  const Model model = compile(graph, context_for(TargetHint::CPU));
  Session session{model};
  const std::size_t packed = model.packed_bytes();
  result_of(session, counting({65, 64}));
  EXPECT_GE(packed, 64U * 64 * 4);
  EXPECT_EQ(model.packed_bytes(), packed);
}

TEST(Layer, ItsNodesKeepTheirOwnHintsWhetherShapesAreOpenOrNot) {
  const auto three = [](const Values& in) -> Values {
    return {relu(-abs(in[0]).on(TargetHint::REFERENCE))};
  };
  for (const Dimension& length : {Dimension(2), Dimension("length", 2)}) {
    Graph graph;
    graph.output("y", add_layer({three}, {graph.input("x", {length})})[0]);
    graph.place_operator("neg", TargetHint::REFERENCE);
    const Plan plan = session_for(graph, TargetHint::CPU).plan();
    EXPECT_EQ(plan.steps.at(1).target, TargetHint::REFERENCE);
    EXPECT_EQ(plan.steps.at(2).target, TargetHint::REFERENCE);
    EXPECT_EQ(plan.steps.at(3).target, TargetHint::CPU);
  }
}

TEST(Layer, BuiltForFixedShapesRefusesNewOnes) {
  Graph graph;
  graph.output("y", channel_shuffle(graph.input("x", {1, 4, 2, 6}), 2));
  EXPECT_TRUE(fails_with([&] { graph.reshape_input("x", {1, 4, 6, 2}); }, {"open dimensions"}));
}

TEST(Layer, AShapeInputMakesAPlanPerValue) {
  Graph graph;
  const auto reshaped = [](const Values& in) -> Values {
    return {reshape(in[0], Shape(in[1].constant()->elements<const std::int64_t>()))};
  };
  const Value shape = graph.shape_input("shape", Tensor({2}, std::vector<std::int64_t>{1, 6}));
  graph.output("y", add_layer({reshaped, "fit"}, {graph.input("x", {6}), shape})[0]);
  Session session = session_for(graph, TargetHint::CPU);
  const auto run = [&](std::vector<std::int64_t> extents) {
    session.run({{"x", counting({6})}, {"shape", extents}});
    return session.output("y").info.shape;
  };
  EXPECT_EQ(run({3, 2}), (Shape{3, 2}));
  EXPECT_TRUE(fails_with([&] { run({4, 2}); }, {"\"fit\""}));
  EXPECT_EQ(run({2, -1}), (Shape{2, 3}));
}

// Each is built at another size than it runs at.
Reals result_at(const Shape& shape, const std::function<Value(const Value&)>& function) {
  Graph graph;
  graph.output("y", function(graph.input("x", {{"batch", 3}, shape[1], shape[2], {"width", 4}})));
  const Tensor expected = result_on(TargetHint::REFERENCE, graph, counting(shape));
  for (const TargetHint target : fast_targets()) {
    EXPECT_LE(relative_error(result_on(target, graph, channels_last(counting(shape))), expected),
              1e-6);
  }
  return to_reals(expected);
}

TEST(Composites, GiveComputeLibrarysResults) {
  EXPECT_EQ(result_at({1, 6, 1, 1}, [](const Value& x) { return channel_shuffle(x, 2); }),
            (Reals{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(result_at({1, 2, 2, 2}, [](const Value& x) { return reorg(x, 2); }),
            (Reals{0, 4, 1, 5, 2, 6, 3, 7}));
  EXPECT_EQ(result_at({1, 2, 1, 3}, [](const Value& x) { return stack(unstack(x, 1), -1); }),
            (Reals{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(result_at({1, 2, 1, 3}, [](const Value& x) { return reverse(x, {-1}); }),
            (Reals{2, 1, 0, 5, 4, 3}));
  const Tensor two({2}, std::vector{1.0F, 2.0F});
  EXPECT_EQ(
      result_at({1, 2, 1, 2}, [&](const Value& x) { return normalize_planar_yuv(x, two, two); }),
      (Reals{-1, 0, 0, 0.5}));
  EXPECT_TRUE(fails_with([] { channel_shuffle(counting({1, 6}), 4); }, {"groups is 4", "[1, 6]"}));
}

}  // namespace
}  // namespace weft::test

#include <sstream>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

TEST(Building, AMistakeThrowsFromItsCallAndLeavesTheGraphWhole) {
  Random random;
  Graph graph;
  const Value x = graph.input("x", {1, 3, 8, 8});
  EXPECT_TRUE(fails_with([&] { conv2d(x, random.floats({4, 5, 3, 3})); },
                         {"node \"conv_1\" (conv)", "take 5 channels", "has 3"}));
  EXPECT_TRUE(fails_with([&] { conv2d(x, random.floats({4, 3, 9, 9})); }, {"spans 9", "only 8"}));
  EXPECT_TRUE(fails_with([&] { x + Graph().input("other", {1}); }, {"another graph"}));
  EXPECT_TRUE(fails_with([&] { linear(x, {}); }, {"empty Value"}));
  EXPECT_TRUE(fails_with([&] { graph.input("x", {1}); }, {"\"x\" already"}));
  EXPECT_TRUE(fails_with([&] { x.on(TargetHint::CPU); }, {"not an input"}));
  EXPECT_TRUE(fails_with([&] { compile(graph); }, {"no output"}));

  graph.output("y", -x);
  EXPECT_TRUE(fails_with([&] { graph.output("y", x); }, {"\"y\" already"}));
  EXPECT_EQ(count_steps(Session{compile(graph)}.plan(), PlanStep::Kind::COMPUTE), 1);
}

TEST(Building, AModelListsItsPorts) {
  Graph graph;
  const Quantization codes{0.5F, 3};
  graph.output("y", flatten(graph.input("x", {{"batch", 2}, 3, 4}, DataType::U8, codes)));
  const Model model = compile(graph);
  EXPECT_EQ(model.inputs().at(0).dimensions, (std::vector<std::string>{"batch", "", ""}));
  EXPECT_EQ(model.inputs().at(0).info, TensorInfo(DataType::U8, {2, 3, 4}, codes));
  EXPECT_EQ(model.outputs().at(0).name, "y");
  EXPECT_EQ(model.outputs().at(0).info, TensorInfo(DataType::U8, {2, 12}, codes));
}

TEST(Building, FunctionsOfConstantsAreComputedAtOnceAndUnusedNodesNever) {
  const Tensor weights({2, 2}, std::vector{1.0F, -2.0F, 3.0F, 4.0F});
  const Value folded = Shift{}(relu(transpose(weights, {1, 0})));
  ASSERT_NE(folded.constant(), nullptr);
  EXPECT_EQ(to_reals(*folded.constant()), (Reals{2, 4, 1, 5}));

  Graph graph;
  const Value x = graph.input("x", {2, 2});
  softmax(x);
  graph.output("y", x + folded);
  Session session = session_for(graph, TargetHint::CPU);
  EXPECT_EQ(to_reals(result_of(session, weights)), (Reals{3, 2, 4, 9}));
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 1);
}

TEST(Building, ACloneIsIndependentAndTakesNewShapes) {
  Random random;
  Graph graph;
  const Value x = graph.input("x", {1, 2, 6, 6});
  graph.output("y", Shift{}(conv2d(x, random.floats({3, 2, 3, 3})).named("first")));
  Graph copy = graph.clone();
  graph.output("only in the original", x);
  EXPECT_EQ(compile(copy).outputs().size(), 1U);

  const Tensor image = random.floats({1, 2, 6, 6});
  EXPECT_TRUE(
      same_bits(result_on(TargetHint::CPU, copy, image), result_on(TargetHint::CPU, graph, image)));

  EXPECT_TRUE(fails_with([&] { copy.reshape_input("x", {1, 5, 6, 6}); }, {"\"first\"", "has 5"}));
  EXPECT_EQ(compile(copy).outputs()[0].info.shape, (Shape{1, 3, 4, 4}));
  copy.reshape_input("x", {2, 2, 9, 7});
  EXPECT_EQ(result_on(TargetHint::CPU, copy, random.floats({2, 2, 9, 7})).info.shape,
            (Shape{2, 3, 7, 5}));
  EXPECT_EQ(compile(graph).outputs()[0].info.shape, (Shape{1, 3, 4, 4}));
}

TEST(Building, ANodeClonesAndPrintsItself) {
  std::ostringstream text;
  make_node(Conv{.stride = {2, 2}, .groups = 4})->clone()->print_info(text);
  EXPECT_EQ(text.str(), "conv(stride [2, 2], groups 4)");
}

TEST(Building, AHundredThousandNodesNeedNoRecursion) {
  constexpr int kLength = 100'000;
  Graph graph;
  Value x = graph.input("x", {1});
  for (int i = 0; i < kLength; ++i) x = x + 1.0F;
  graph.output("y", x);
  EXPECT_EQ(to_reals(result_on(TargetHint::CPU, graph, tensor_of({DataType::F32, {1}}, {5}))),
            Reals{kLength + 5});
}

TEST(Building, ALargeFunctionOfConstantsFoldsToTheReferencesResult) {
  Random random;
  const Tensor image = random.floats({1, 8, 12, 12});
  const Tensor filters = random.floats({16, 8, 3, 3});
  Graph graph;
  graph.output("y", conv2d(graph.input_like("x", image.info), filters));
  const Value folded = conv2d(image, filters);
  EXPECT_EQ(folded.info(), folded.info().row_major());
  EXPECT_LE(relative_error(*folded.constant(), result_on(TargetHint::REFERENCE, graph, image)),
            1e-5);
}

}  // namespace
}  // namespace weft::test

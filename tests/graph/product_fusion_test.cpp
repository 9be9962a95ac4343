// What a matrix product takes in from behind views.
#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

class ProductFusion : public testing::Test {
 protected:
  using Steps = std::vector<std::string>;

  Value project(std::int64_t columns) {
    return matmul(x, random.floats({6, columns})) + random.floats({columns});
  }

  // The operators of each computing step but the last, once all results have been checked.
  Steps steps_for(const Value& y, TargetHint target = TargetHint::CPU) {
    graph.output("y", softmax(y));
    const Tensor input = random.floats(x.shape());
    Session session = session_for(graph, target);
    EXPECT_LT(
        relative_error(result_of(session, input), result_on(TargetHint::REFERENCE, graph, input)),
        1e-5);
    EXPECT_FALSE(first_difference(graph, context_for(target), {{"x", input}}));
    Steps steps;
    for (const PlanStep& step : session.plan().steps) {
      if (step.kind == PlanStep::Kind::COMPUTE) steps.push_back(step.operators);
    }
    steps.pop_back();
    return steps;
  }

  Random random;
  Graph graph;
  Value x = graph.input("x", {2, 3, 6});
};

TEST_F(ProductFusion, ALayerScaleAndAResidualPassATranspose) {
  const Value scaled = transpose(project(6), {-1, 0, 1}) * random.floats({6, 1, 1});
  EXPECT_EQ(steps_for(scaled + transpose(x, {2, 0, 1}), fast_targets().back()),
            Steps{"matmul + add + mul + add"});
}

TEST_F(ProductFusion, ALaterResidualAndAnActivationPassReshapes) {
  const Value rows = linear(reshape(x, {6, 6}), random.floats({6, 6}));
  const Value viewed = transpose(reshape(rows, {6, 3, 2}));
  EXPECT_EQ(steps_for(relu(softmax(transpose(reshape(x, {6, 3, 2}))) + viewed)),
            (Steps{"softmax", "linear + add + relu"}));
}

TEST_F(ProductFusion, AResidualStaysBehindAViewThatOthersRead) {
  const Value viewed = reshape(project(6), {6, 6});
  graph.output("viewed", viewed);
  EXPECT_EQ(steps_for(viewed + reshape(x, {6, 6})), (Steps{"matmul + add", "add"}));
}

TEST_F(ProductFusion, QueriesAndKeysAreScaledByTheirOwnColumns) {
  const Value all = reshape(linear(x, random.floats({15, 6}), random.floats({15})), {6, 3, 5});
  const auto part = [&](std::int64_t index) {
    return reshape(slice(all, {{0, index}, {6, index + 1}}), {6, 5});
  };
  const Value scores = matmul(part(0) * 0.5F, 0.3F * transpose(reverse(part(1), {1})));
  EXPECT_EQ(steps_for(matmul(scores, part(2))), (Steps{"linear + mul + mul", "matmul", "matmul"}));
}

TEST_F(ProductFusion, AScaleStaysIfAColumnIsAlsoReadWithoutIt) {
  const Value all = reshape(project(5), {6, 5});
  const Value scaled = slice(all, {{0, 0}, {6, 3}}) * 0.5F;
  EXPECT_EQ(steps_for(matmul(transpose(scaled), slice(all, {{0, 2}, {6, 5}}))),
            (Steps{"matmul + add", "mul", "matmul"}));
}

TEST_F(ProductFusion, AScaleStaysIfItDiffersFromRowToRow) {
  const Value by_row = transpose(project(3), {0, 2, 1}) * random.floats({3});
  const Value across_rows = reshape(project(3), {9, 2}) * random.floats({2});
  EXPECT_EQ(steps_for(matmul(reshape(by_row, {2, 9}), across_rows)).size(), 6U);
}

TEST_F(ProductFusion, AScaleStaysIfHalvesCouldNotHoldTheScaledWeights) {
  graph.hints().precision = Precision::F16;
  graph.output("y", (project(5) * Tensor({1}, std::vector{1e-6F})).named("tiny"));
  EXPECT_EQ(session_for(graph, TargetHint::CPU).plan().step_of("tiny").operators, "mul");
}

TEST(FoldedScales, PlansShareTheWeightsOnlyIfTheirFactorsAgree) {
  Graph graph;
  const Value x = graph.input("x", {{"rows", 2}, 6});
  const Tensor weights = Random().floats({6, 5});
  const auto by_rows = [&](const std::vector<Value>& in) {
    return std::vector{transpose(matmul(in[0], weights)) * (in[0].shape()[0] < 3 ? 2.0F : 3.0F)};
  };
  graph.output("y", add_layer({by_rows}, {x})[0]);
  const Model model = compile(graph, context_for(TargetHint::CPU));
  Session session{model};
  std::vector<std::size_t> bytes;
  for (const std::int64_t count : {2, 3, 4}) {
    const Tensor input = Random().floats({count, 6});
    EXPECT_LT(
        relative_error(result_of(session, input), result_on(TargetHint::REFERENCE, graph, input)),
        1e-6);
    bytes.push_back(model.packed_bytes());
  }
  EXPECT_GT(bytes[1], bytes[0]);
  EXPECT_EQ(bytes[2], bytes[1]);
}

}  // namespace
}  // namespace weft::test

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

class Fusion : public testing::TestWithParam<TargetHint> {
 protected:
  static Tensor one(const Shape& shape, double value) {
    return tensor_of({DataType::F32, shape}, {value});
  }
  static Value identity_conv(const Value& x) { return conv2d(x, one({1, 1, 1, 1}, 1)); }
  static Value twice_plus_one(const Value& x) {
    return batch_norm(x, one({1}, 2), one({1}, 1), one({1}, 0), one({1}, 1), {.epsilon = 0});
  }

  // The operators of each computing step, once the result has been checked.
  std::vector<std::string> steps_for(const Value& y, double input, double expected) {
    graph.output("y", y);
    Session session = session_for(graph, GetParam());
    EXPECT_NEAR(to_reals(result_of(session, one({1, 1, 1, 1}, input))).at(0), expected, 1e-5);
    std::vector<std::string> steps;
    for (const PlanStep& step : session.plan().steps) {
      if (step.kind == PlanStep::Kind::COMPUTE) steps.push_back(step.operators);
    }
    return steps;
  }

  using Steps = std::vector<std::string>;
  Graph graph;
  Value x = graph.input("x", {1, 1, 1, 1});
};

TEST_P(Fusion, AResidualBlockIsOneStep) {
  EXPECT_EQ(steps_for(relu(x + twice_plus_one(identity_conv(x))), 2, 7),
            Steps{"conv + batch_norm + add + relu"});
}

TEST_P(Fusion, AnActivationThatReadsItsInputTwiceIsAnEpilogue) {
  const Value y = linear(x, one({1, 1}, 2));
  EXPECT_EQ(steps_for(y * sigmoid(y), 1, 1.7615942), Steps{"linear + sigmoid + mul"});
}

TEST_P(Fusion, BatchNormDoesNotFoldAcrossAnActivation) {
  EXPECT_EQ(steps_for(twice_plus_one(relu(identity_conv(x))), -3, 1),
            (Steps{"conv + relu", "batch_norm"}));
}

TEST_P(Fusion, BatchNormDoesNotFoldAcrossAResidual) {
  EXPECT_EQ(steps_for(twice_plus_one(identity_conv(x) + one({1, 1, 1, 1}, 10)), 1, 23),
            (Steps{"conv + add", "batch_norm"}));
}

TEST_P(Fusion, AValueThatOthersReadStays) {
  const Value y = identity_conv(x);
  graph.output("before", y);
  EXPECT_EQ(steps_for(relu(twice_plus_one(y)), -3, 0).front(), "conv");
}

TEST_P(Fusion, AResidualThatIsReadAgainIsNoEpilogue) {
  EXPECT_EQ(steps_for((identity_conv(x) + x) * x, 3, 18), (Steps{"conv", "add + mul"}));
}

TEST_P(Fusion, NeverSpansTwoTargets) {
  const Value y = twice_plus_one(identity_conv(x)).on(TargetHint::REFERENCE);
  EXPECT_EQ(steps_for(relu(y), 1, 3), (Steps{"conv", "batch_norm", "relu"}));
}

INSTANTIATE_TEST_SUITE_P(On, Fusion, testing::ValuesIn(fast_targets()),
                         [](const auto& target) { return to_string(target.param); });

}  // namespace
}  // namespace weft::test

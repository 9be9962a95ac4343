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

TEST_P(Fusion, AFactorAndAShiftPerChannelFoldIntoAConvolution) {
  const Value y = conv2d(x, one({1, 1, 1, 1}, 3), one({1}, 1));
  EXPECT_EQ(steps_for(relu(y * one({1, 1, 1}, 2) + one({1, 1, 1}, 5)), 1, 13),
            Steps{"conv + mul + add + relu"});
}

TEST_P(Fusion, ARowThatIsAddedToAProductIsItsBias) {
  EXPECT_EQ(steps_for(relu(one({1}, 5) + matmul(x, one({1, 1}, 2)) + x), 3, 14),
            Steps{"matmul + add + add + relu"});
}

TEST_P(Fusion, ASpelledOutGeluKeepsItsValue) {
  EXPECT_EQ(steps_for(x * (erf(x / 1.4142135F) + 1.0F) * 0.5F, 1, 0.8413447).size(), 1U);
}

TEST_P(Fusion, AChainThatIsAlmostGeluKeepsItsOwn) {
  EXPECT_EQ(steps_for(x * 0.5F * (1.0F + erf(x * 0.7F)), 1, 0.8389006).size(), 1U);
}

TEST_P(Fusion, BatchNormDoesNotFoldAcrossAnActivation) {
  EXPECT_EQ(steps_for(twice_plus_one(relu(identity_conv(x))), -3, 1),
            (Steps{"conv + relu", "batch_norm"}));
}

TEST_P(Fusion, BatchNormDoesNotFoldAcrossAResidual) {
  EXPECT_EQ(steps_for(twice_plus_one(identity_conv(x) + one({1, 1, 1, 1}, 10)), 1, 23),
            (Steps{"conv + add", "batch_norm"}));
}

TEST_P(Fusion, BatchNormJoinsTheActivationAfterIt) {
  EXPECT_EQ(steps_for(relu(twice_plus_one(x)), 3, 7), Steps{"batch_norm + relu"});
}

TEST_P(Fusion, BatchNormInAChainKeepsToItsAxis) {
  Random random;
  for (const Shape& shape : {Shape{5, 5}, Shape{2, 5, 5}, Shape{1, 5, 5, 5}}) {
    Graph norm;
    const Tensor image = random.floats(shape);
    const Tensor variance({5}, std::vector<float>{1, 2, 3, 4, 5});
    norm.output("y", relu(batch_norm(norm.input_like("x", image.info), random.floats({5}),
                                     random.floats({5}), random.floats({5}), variance)));
    Session session = session_for(norm, GetParam());
    EXPECT_LT(
        relative_error(result_of(session, image), result_on(TargetHint::REFERENCE, norm, image)),
        1e-6);
  }
}

TEST_P(Fusion, AValueThatOthersReadStays) {
  const Value y = identity_conv(x);
  graph.output("before", y);
  EXPECT_EQ(steps_for(relu(twice_plus_one(y)), -3, 0).front(), "conv");
}

TEST_P(Fusion, AResidualThatIsReadAgainIsNoEpilogue) {
  EXPECT_EQ(steps_for((identity_conv(x) + x) * x, 3, 18), (Steps{"conv", "add + mul"}));
}

TEST_P(Fusion, KernelsWriteTheirPartsOfAConcatenation) {
  Random random;
  Graph joined;
  const Tensor image = channels_last(random.floats({2, 4, 3, 5}));
  const Value input = joined.input_like("x", image.info);
  const Value first = conv2d(input, random.floats({5, 4, 1, 1}));
  const Value last = conv2d(input, random.floats({3, 4, 1, 1}));
  const Value all = concat({first, input, last}, -3).named("all");
  joined.output("y", relu(channel_shuffle(all, 2)));
  Session session = session_for(joined, GetParam());
  EXPECT_LT(
      relative_error(result_of(session, image), result_on(TargetHint::REFERENCE, joined, image)),
      1e-6);
  const Plan plan = session.plan();
  EXPECT_EQ(plan.step_of("all").kernel, "in place");
  std::vector<PlanStep::Kind> parts;
  for (const int source : plan.step_of("all").sources) parts.push_back(plan.steps[source].kind);
  EXPECT_EQ(parts,
            (std::vector{PlanStep::Kind::COMPUTE, PlanStep::Kind::COPY, PlanStep::Kind::COMPUTE}));
}

// The last one reads a view of the tensor that it writes to.
TEST_P(Fusion, AConcatenationLiesWithinALaterOneThatBeginsWithIt) {
  Random random;
  Graph dense;
  const Tensor image = channels_last(random.floats({2, 3, 4, 5}));
  std::vector<Value> parts{conv2d(dense.input_like("x", image.info), random.floats({4, 3, 1, 1}))};
  Value joined = concat(parts, 1);
  for (std::int64_t channels = 4; channels < 16; channels += 4) {
    parts.push_back(conv2d(joined, random.floats({4, channels, 3, 3}), {}, {.padding = {1, 1}}));
    joined = concat(parts, 1);
  }
  parts.push_back(joined.named("inner"));
  dense.output("y", relu(concat(parts, 1)));
  Session session = session_for(dense, GetParam());
  EXPECT_LT(
      relative_error(result_of(session, image), result_on(TargetHint::REFERENCE, dense, image)),
      1e-5);
  EXPECT_EQ(session.plan().step_of("inner").kernel, "in place");
}

TEST_P(Fusion, NestedConcatenationsCopyAPartOnce) {
  const Value second = x + x;
  const Value third = relu(concat({x, second}, 1));
  graph.output("y", relu(concat({x, second, third}, 1)));
  Session session = session_for(graph, GetParam());
  EXPECT_EQ(to_reals(result_of(session, one({1, 1, 1, 1}, 3))), (Reals{3, 6, 3, 6}));
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COPY), 1);
}

TEST_P(Fusion, IndicesAreNotWidenedForAGather) {
  const Value indices = cast(cast(x, DataType::I32), DataType::I64);
  const Tensor table = tensor_of({DataType::F32, {3}}, {5, 6, 7});
  EXPECT_EQ(steps_for(gather(table, transpose(indices), 0), -1, 7), (Steps{"cast", "gather"}));
  EXPECT_FALSE(
      first_difference(graph, GraphContext{{.target = GetParam()}}, {{"x", one({1, 1, 1, 1}, 1)}}));
}

TEST_P(Fusion, IndicesThatAreAlsoAnOutputStayWide) {
  const Value indices = transpose(cast(cast(x, DataType::I32), DataType::I64));
  graph.output("indices", indices);
  const Tensor table = tensor_of({DataType::F32, {3}}, {5, 6, 7});
  EXPECT_EQ(steps_for(gather(table, indices, 0), 1, 6), (Steps{"cast", "cast", "gather"}));
}

TEST_P(Fusion, NeverSpansTwoTargets) {
  const Value y = twice_plus_one(identity_conv(x)).on(TargetHint::REFERENCE);
  EXPECT_EQ(steps_for(relu(y), 1, 3), (Steps{"conv", "batch_norm", "relu"}));
}

INSTANTIATE_TEST_SUITE_P(On, Fusion, testing::ValuesIn(fast_targets()),
                         [](const auto& target) { return to_string(target.param); });

}  // namespace
}  // namespace weft::test

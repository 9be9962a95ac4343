#include <cmath>

#include <weft/state.hpp>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

// y is the sum of x over all runs. The network is written for one item of two numbers.
Graph running_sum() {
  Graph graph;
  const State total;
  const auto network = [&](const std::vector<Value>& in) {
    const Value sum = total.read(in[0], in[0].info()) + in[0];
    total.write(sum);
    return std::vector{sum};
  };
  graph.output("y", for_each_item(network, {graph.input("x", {{"items", 1}, 2})})[0]);
  return graph;
}

Tensor items(const std::vector<float>& numbers) { return {{std::ssize(numbers) / 2, 2}, numbers}; }

TEST(State, LastsUntilItIsResetOrAShapeChanges) {
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(running_sum(), target);
    EXPECT_EQ(to_reals(result_of(session, items({1, 2}))), (Reals{1, 2}));
    EXPECT_EQ(to_reals(result_of(session, items({10, 20}))), (Reals{11, 22}));
    reset_states(session);
    EXPECT_EQ(to_reals(result_of(session, items({3, 4}))), (Reals{3, 4}));
    EXPECT_EQ(to_reals(result_of(session, items({1, 2, 3, 4}))), (Reals{1, 2, 3, 4}));
    EXPECT_EQ(to_reals(result_of(session, items({10, 20, 30, 40}))), (Reals{11, 22, 33, 44}));
  }
}

TEST(State, BelongsToOneSessionAndToAllItsPlans) {
  const Model model = compile(running_sum(), context_for(TargetHint::CPU));
  Session session{model};
  Session other{model};
  result_of(session, items({1, 2}));
  EXPECT_EQ(to_reals(result_of(other, items({5, 5}))), (Reals{5, 5}));

  const std::vector<float> spaced{10, 0, 20};
  const TensorInfo layout = TensorInfo(DataType::F32, {1, 2}).with_strides({4, 2});
  session.run({{"x", TensorView(spaced.data(), layout)}});
  EXPECT_EQ(to_reals(session.output("y")), (Reals{11, 22}));
}

TEST(State, SurvivesARunThatFails) {
  Session session = session_for(running_sum(), TargetHint::CPU, {.stop_at_non_finite = true});
  result_of(session, items({1, 2}));
  EXPECT_THROW(result_of(session, items({INFINITY, 0})), Error);
  EXPECT_THROW(result_of(session, items({INFINITY, 0, 0, 0})), Error);
  EXPECT_EQ(to_reals(result_of(session, items({1, 2}))), (Reals{2, 4}));
}

}  // namespace
}  // namespace weft::test

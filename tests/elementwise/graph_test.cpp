#include "tests/graph/graph_test.hpp"

#include <gtest/gtest.h>

namespace weft::test {
namespace {

TEST(ElementwiseGraph, EachFunctionAddsItsOwnFormula) {
  const Value x = Tensor({2}, std::vector{-1.0F, 0.25F});
  const std::vector<std::pair<Value, Reals>> results{{relu(x), {0, 0.25}},
                                                     {clamp(x, -0.5F, 0.1F), {-0.5, 0.1}},
                                                     {leaky_relu(x), {-0.01, 0.25}},
                                                     {prelu(x, 3), {-3, 0.25}},
                                                     {elu(x, 2), {-1.264241, 0.25}},
                                                     {sigmoid(x), {0.268941, 0.562177}},
                                                     {tanh(x), {-0.761594, 0.244919}},
                                                     {silu(x), {-0.268941, 0.140544}},
                                                     {gelu(x), {-0.158655, 0.149677}},
                                                     {hard_sigmoid(x, 0.2F), {0.3, 0.55}},
                                                     {hard_swish(x), {-0.333333, 0.135417}},
                                                     {softplus(x), {0.313262, 0.825939}},
                                                     {sqrt(abs(x)), {1, 0.5}},
                                                     {exp(x), {0.367879, 1.284025}},
                                                     {log(x * x), {0, -2.772589}},
                                                     {erf(x), {-0.842701, 0.276326}},
                                                     {minimum(x, 0), {-1, 0}},
                                                     {maximum(x, -x), {1, 0.25}},
                                                     {1 / x + x / 2, {-1.5, 4.125}},
                                                     {(2 - x) * (x - 3), {-12, -4.8125}}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& [found, expected] = results[i];
    EXPECT_LT(relative_error(*found.constant(), tensor_of(x.info(), expected)), 4e-6) << i;
  }
}

TEST(ElementwiseGraph, PlainNumbersSuitHalvesAndChainsFuse) {
  const TensorInfo info(DataType::F16, {3});
  Graph graph;
  const Value x = graph.input_like("x", info);
  graph.output("y", leaky_relu(1 - x * 2, 0.5F) / x);
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    EXPECT_EQ(to_reals(result_of(session, tensor_of(info, {-1, 0.25, 4}))), (Reals{-3, 2, -0.875}));
    EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 1);
  }
}

}  // namespace
}  // namespace weft::test

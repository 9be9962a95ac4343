#include "tests/graph/graph_test.hpp"

#include <gtest/gtest.h>

#include <cmath>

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
                                                     {floor(x - 0.5F), {-2, -1}},
                                                     {ceil(x), {-1, 1}},
                                                     {round(x * 10), {-10, 2}},
                                                     {sign(x), {-1, 1}},
                                                     {sin(x), {-0.841471, 0.247404}},
                                                     {cos(x), {0.540302, 0.968912}},
                                                     {tan(x), {-1.557408, 0.255342}},
                                                     {asin(x), {-1.570796, 0.252680}},
                                                     {acos(x), {3.141593, 1.318116}},
                                                     {atan(x), {-0.785398, 0.244979}},
                                                     {sinh(x), {-1.175201, 0.252612}},
                                                     {cosh(x), {1.543081, 1.031413}},
                                                     {asinh(x), {-0.881374, 0.247466}},
                                                     {acosh(x + 2), {0, 1.450575}},
                                                     {atanh(x / 2), {-0.549306, 0.125657}},
                                                     {pow(x, 2) + pow(x, 3), {0, 0.078125}},
                                                     {pow(16, x), {0.0625, 2}},
                                                     {fmod(x, 0.75F), {-0.25, 0.25}},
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

using enum DataType;

Value list(DataType type, const Reals& reals) {
  return tensor_of({type, {std::ssize(reals)}}, reals);
}

TEST(ElementwiseGraph, IntegersAndTruthsFollowTheManual) {
  const Value x = list(I8, {-128, -7, 7, 100});
  const Value y = list(I8, {-1, 2, -2, 0});
  const Value floats = list(F32, {-1.9, 0.5, 300, NAN});
  const Value negative = less(x, 0);
  const Value above = greater(y, 0);
  const std::vector<std::pair<Value, Reals>> results{
      {x + y, {127, -5, 5, 100}},
      {x * 2 - y, {1, -16, 16, -56}},
      {x / y, {-128, -3, -3, 0}},
      {fmod(x, y), {0, -1, 1, 0}},
      {mod(x, y), {0, 1, -1, 0}},
      {pow(x, y), {0, 49, 0, 1}},
      {pow(y, -3), {-1, 0, 0, 0}},
      {abs(x), {-128, 7, 7, 100}},
      {-sign(y), {1, -1, 1, 0}},
      {clamp(x, -10, INFINITY), {-10, -7, 7, 100}},
      {clamp(x, {}, y), {-128, -7, -2, 0}},
      {shift_left(x, y), {0, -28, 0, 100}},
      {shift_right(x, y), {-1, -2, 0, 100}},
      {bitwise_xor(bitwise_and(x, 3), bitwise_or(y, 1)), {-1, 2, -4, 1}},
      {bitwise_not(cast(y, U8)), {0, 253, 1, 255}},
      {logical_and(negative, above), {0, 1, 0, 0}},
      {logical_or(logical_not(negative), above), {0, 1, 1, 1}},
      {logical_xor(negative, above), {1, 0, 0, 0}},
      {where(greater_equal(x, 7), y, 9), {9, 9, -2, 0}},
      {less_equal(floats, 0.5F), {1, 1, 0, 0}},
      {equal(floats, floats), {1, 1, 1, 0}},
      {cast(floats, I8), {-1, 0, 127, 0}},
      {cast(floats, BOOL), {1, 1, 1, 1}},
      {cast(quantize(floats, U8, {0.2F, 5}), I32), {0, 7, 255, 5}}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(to_reals(*results[i].first.constant()), results[i].second) << i;
  }
}

TEST(ElementwiseGraph, FoldsAllSixtyFourBits) {
  const Value x = Tensor({1}, std::vector<std::int64_t>{INT64_MAX - 2});
  EXPECT_EQ((x / 5 * 5 + 1).constant()->elements<std::int64_t>()[0], INT64_MAX - 1);
  EXPECT_EQ(cast(-x, U64).constant()->elements<std::uint64_t>()[0], (1ULL << 63) + 3);
}

TEST(ElementwiseGraph, TypesChangeBetweenFusedChains) {
  const TensorInfo info(F32, {2, 2});
  Graph graph;
  const Value x = graph.input_like("x", info);
  const Value codes = quantize(x * 2 + 1, U8, {{2, 0.5F}, {10, 0}, 0});
  graph.output("y", dequantize(codes) * 2 + 1);
  EXPECT_EQ(codes.info().quantization.zero_point(0), 10);
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    EXPECT_EQ(to_reals(result_of(session, tensor_of(info, {2, -3, 0.25, -3}))),
              (Reals{9, -7, 4, 1}));
    EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 4);
  }
}

// Gives how many steps the fused plan has.
auto expect_fusing_changes_nothing(const Graph& graph, const Tensor& x) {
  Session fused = session_for(graph, TargetHint::CPU);
  Session apart = session_for(graph, TargetHint::CPU, {.fuse = false});
  EXPECT_EQ(relative_error(result_of(fused, x), result_of(apart, x)), 0);
  return count_steps(fused.plan(), PlanStep::Kind::COMPUTE);
}

TEST(ElementwiseGraph, TypedFunctionsAndChainsShareOnePass) {
  using Build = Value (*)(const Value&);
  const Build builds[] = {
      [](const Value& x) { return where(greater(x, 0.25F), x, 0); },
      [](const Value& x) { return logical_and(less(abs(x), 0.5F), logical_not(equal(x, x * x))); },
      [](const Value& x) { return cast(cast(tanh(cast(x, F16)), F32) * 100, I64) + 7; },
      [](const Value& x) { return sigmoid(cast(quantize(x + 1, U8, {0.01F, 3}), F32) / 99 - x); },
      [](const Value& x) { return where(less(x, Random().floats({61})), exp(x), x * 2); }};
  Random random;
  // The second is shared among threads, and prefetched.
  for (const Shape& shape : {Shape{73, 61}, Shape{6007, 61}}) {
    const Tensor x = random.floats(shape);
    for (const Build build : builds) {
      Graph graph;
      graph.output("y", build(graph.input_like("x", x.info)));
      EXPECT_EQ(expect_fusing_changes_nothing(graph, x), 1);
    }
  }
}

TEST(ElementwiseGraph, ALongTypedChainIsCut) {
  const Tensor x = Random().bits({I64, {5000}});
  Graph graph;
  Value y = graph.input_like("x", x.info);
  for (int i = 0; i < 12; ++i) y = y * 3;
  graph.output("y", y);
  const auto steps = expect_fusing_changes_nothing(graph, x);
  EXPECT_GT(steps, 1);
  EXPECT_LT(steps, 12);
}

TEST(ElementwiseGraph, TheLeastAndTheGreatestShareOnePass) {
  Random random;
  for (const std::int64_t count : {1, 63, 300'007}) {
    const Tensor x = random.floats({count});
    for (const bool least_first : {false, true}) {
      Graph graph;
      const Value input = graph.input_like("x", x.info);
      const Value first = (least_first ? reduce_min(input) : reduce_max(input)) * 2;
      graph.output("y", first - (least_first ? reduce_max(input) : reduce_min(input)));
      EXPECT_EQ(expect_fusing_changes_nothing(graph, x), 2);
      const Tensor spoiled = Tensor::copy_of(x);
      spoiled.elements<float>()[count * 2 / 3] = NAN;
      EXPECT_TRUE(std::isnan(to_reals(result_on(TargetHint::CPU, graph, spoiled)).front()));
    }
  }
}

TEST(ElementwiseGraph, NamesTheWrongType) {
  const Value x = list(I8, {1, 2});
  const Value floats = list(F32, {1, 2});
  EXPECT_TRUE(fails_with([&] { x + 0.5F; }, {"0.5", "i8"}));
  EXPECT_TRUE(fails_with([&] { x + floats; }, {"f32", "expected i8"}));
  EXPECT_TRUE(fails_with([&] { mod(floats, floats); }, {"f32", "an integer type"}));
  EXPECT_TRUE(fails_with([&] { logical_not(x); }, {"i8", "expected bool"}));
  EXPECT_TRUE(fails_with([&] { where(x, x, x); }, {"condition", "expected bool"}));
  EXPECT_TRUE(fails_with([&] { quantize(floats, I64, {1, 0}); }, {"i64", "i32"}));
  EXPECT_TRUE(fails_with([&] { quantize(floats, I8, {{1, 1, 1}, {0, 0, 0}, 0}); }, {"3 scales"}));
  EXPECT_TRUE(fails_with([&] { quantize(floats, I8, {1, 0}) + x; }, {"quantised"}));
}

}  // namespace
}  // namespace weft::test

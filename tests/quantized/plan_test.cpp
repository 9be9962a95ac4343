// What the plans of quantised networks hold.
#include <weft/layer.hpp>

#include "tests/quantized/quantized_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum TargetHint;

class QuantizedPlans : public testing::Test {
 protected:
  // Checks the result against the reference's, bit for bit.
  Plan plan_of(const Value& y, const Shape& shape = {1, 16, 8, 8}) {
    graph.output("y", y);
    Session session = session_for(graph, CPU);
    const Tensor image = p.random.floats(shape);
    EXPECT_TRUE(same_bits(result_of(session, image), result_on(REFERENCE, graph, image)));
    return session.plan();
  }
  Value input() { return p.rounded(graph.input("x", {1, 16, 8, 8})); }

  const Strings kEnds{"quantize", "dequantize"};
  Parts p;
  Graph graph;
};

TEST_F(QuantizedPlans, ResidualBlockIsTwoConvolutions) {
  const Value x = input();
  const Value inner = p.rounded(relu(p.conv(x, 16, 3).named("first")).named("rectify"));
  const Plan plan = plan_of(p.rounded(relu(p.rounded(p.conv(inner, 16, 3)) + x)));
  EXPECT_EQ(computed_in(plan),
            (Strings{"quantize", "conv + relu", "conv + add + relu", "dequantize"}));
  EXPECT_EQ(floats_in(plan), kEnds);
  EXPECT_EQ(&plan.step_of("first"), &plan.step_of("rectify"));
}

TEST_F(QuantizedPlans, MobileBlockWithSqueezeExciteHasNoFloats) {
  const Value x = input();
  Value y = p.rounded(hard_swish(p.rounded(p.conv(x, 32, 1))));
  y = p.rounded(p.conv(y, 32, 5, 1, 32));
  y = p.rounded(y * p.rounded(hard_sigmoid(y)));
  Value gate = p.rounded(relu(p.conv(p.rounded(global_average_pool(y)), 8, 1)));
  gate = p.rounded(hard_sigmoid(p.rounded(p.conv(gate, 32, 1))));
  const Plan plan = plan_of(p.rounded(x + p.rounded(p.conv(p.rounded(y * gate), 16, 1))));
  EXPECT_EQ(floats_in(plan), kEnds) << plan;
  EXPECT_EQ(computed_in(plan).size(), 9U) << plan;
}

TEST_F(QuantizedPlans, FactorsBeyondTheKernelsRangeStayInFloats) {
  const auto codes = [&](const char* name, float scale) {
    return dequantize(quantize(graph.input(name, {1, 1}), I8, {scale, 0}));
  };
  const Value huge = codes("huge", 1e15F);
  graph.output("product", matmul(huge, huge));
  graph.output("sum", quantize(codes("a", 1) + codes("b", 0.01F), I8, {1e-32F, 0}));
  Session session = session_for(graph, CPU);
  const auto one = [](float value) { return Tensor({1, 1}, std::vector{value}); };
  session.run({{"huge", one(2e15F)}, {"a", one(1)}, {"b", one(-0.02F)}});
  EXPECT_NEAR(to_reals(session.output("product"))[0], 4e30, 1e24);
  EXPECT_EQ(session.output("sum").elements<std::int8_t>()[0], 127);
}

TEST_F(QuantizedPlans, FireModuleIsJoinedInPlace) {
  const Value squeezed = p.rounded(relu(p.conv(input(), 8, 1)));
  const Value joined =
      concat({p.rounded(relu(p.conv(squeezed, 16, 1))), p.rounded(relu(p.conv(squeezed, 16, 3)))},
             1)
          .named("join");
  const Plan plan = plan_of(p.rounded(max_pool(joined, {.window = {3, 3}, .stride = {2, 2}})));
  EXPECT_EQ(floats_in(plan), kEnds) << plan;
  EXPECT_EQ(plan.step_of("join").kernel, "in place") << plan;
  EXPECT_EQ(computed_in(plan).size(), 6U) << plan;
}

TEST_F(QuantizedPlans, DetectorRunsInIntegersUpToItsPostProcessing) {
  const Value fine = p.rounded(clamp(p.conv(input(), 16, 3, 2, 16), 0, 6));
  const Value coarse = p.rounded(clamp(p.conv(fine, 24, 3, 2), 0, 6));
  const auto heads = [&](std::int64_t width) {
    std::vector<Value> rows;
    for (const Value& features : {fine, coarse}) {
      const Value head = p.rounded(p.conv(features, 2 * width, 1));
      rows.push_back(reshape(transpose(head, {0, 2, 3, 1}), {1, -1, width}));
    }
    return concat(rows, 1);
  };
  const Value scores = quantize(sigmoid(p.rounded(heads(5))), I8, {1.0F / 256, -128});
  const Tensor anchors = p.random.tensor({F32, {40, 4}}, 0.1, 0.9);
  const Plan plan = plan_of(ssd_postprocess(p.codes(heads(4)), scores, anchors).scores);
  EXPECT_EQ(floats_in(plan), (Strings{"quantize", "ssd_postprocess"})) << plan;
}

TEST_F(QuantizedPlans, ChannelsLastModelNeedsNoStepBetweenConvolutions) {
  const auto conv = [&](const Value& x) {
    return p.rounded(transpose(p.conv(transpose(x, {0, 3, 1, 2}), 16, 3), {0, 2, 3, 1}));
  };
  const Value x = conv(p.rounded(graph.input("x", {1, 8, 8, 16})));
  const Value sum = p.rounded(tanh(p.rounded(conv(x) + x)));
  const Value joined = p.rounded(concat({sum, conv(x)}, 3));
  const Plan plan = plan_of(conv(pad(joined, {{1, 1, 0}})), {1, 8, 8, 16});
  EXPECT_EQ(computed_in(plan).size(), 6U) << plan;
  EXPECT_EQ(count_steps(plan, PlanStep::Kind::COPY), 0) << plan;
}

TEST_F(QuantizedPlans, GraphMayMoveTheCodesItself) {
  const Value codes = pad(p.codes(graph.input("x", {1, 16, 8, 8})), {{1, 1}}).named("pad");
  const Value plain = quantize(p.conv(dequantize(codes), 4, 3), 0.03F, cast(9, U8));
  const Value pooled = dequantize(max_pool(plain, {.window = {2, 2}}), 0.03F, cast(9, U8));
  const Plan plan = plan_of(p.rounded(p.conv(pooled, 4, 1)));
  EXPECT_EQ(plan.step_of("pad").operators, "conv");
  EXPECT_EQ(count_steps(plan, PlanStep::Kind::VIEW), 0) << plan;
}

TEST_F(QuantizedPlans, ScalesMayBeOperands) {
  const auto rounded = [](const Value& x, float scale) {
    const Value zero_point = cast(100, U8);
    return dequantize(quantize(x, scale, zero_point), scale, zero_point);
  };
  const Value x = rounded(rounded(graph.input("x", {1, 16, 8, 8}), 0.01F), 0.01F);
  const Value weights = dequantize(p.random.bits({I8, {2, 16, 1, 1}}),
                                   Tensor({2, 1, 1, 1}, std::vector{0.002F, 0.003F}), cast(0, I8));
  EXPECT_EQ(computed_in(plan_of(rounded(conv(x, weights), 0.02F))),
            (Strings{"quantize", "conv", "dequantize"}));
}

TEST_F(QuantizedPlans, LayersAndBatchesShareTheirPackedWeights) {
  const Value weights = p.weights({24, 16});
  const auto build = [](const std::vector<Value>& in) {
    return std::vector{matmul(reshape(in[0], {-1, 16}), transpose(in[1]))};
  };
  const auto network = [&](const std::vector<Value>& item) {
    const Value features = p.rounded(relu(p.conv(p.rounded(item[0]), 16, 3)));
    return std::vector{p.rounded(add_layer({build, "head"}, {features, weights})[0])};
  };
  graph.output("y", for_each_item(network, {graph.input("x", {{"n", 2}, 16, 8, 8})})[0]);
  const Model model = compile(graph, context_for(CPU), {.strict = true});
  std::vector<Session> sessions;
  std::vector<std::size_t> packed;
  for (const std::int64_t items : {2, 3}) {
    const Tensor x = p.random.floats({items, 16, 8, 8});
    Session& session = sessions.emplace_back(model);
    EXPECT_TRUE(same_bits(result_of(session, x), result_on(REFERENCE, graph, x)));
    EXPECT_EQ(floats_in(session.plan()), kEnds) << session.plan();
    packed.push_back(model.packed_bytes());
  }
  EXPECT_GT(packed[0], 16U * 16 * 9);
  EXPECT_LT(packed[1], packed[0] + 24 * 16);
}

TEST_F(QuantizedPlans, CodesCrossASplit) {
  const Value x = p.codes(relu(p.conv(input(), 4, 1)));
  const Value count = cast(reduce_max(cast(x, F32)) * 0 + 1, I32);
  const Value rows = first_rows(x, count);
  EXPECT_EQ(computed_in(plan_of(p.codes(p.conv(dequantize(rows), 4, 1)))).back(), "conv");
}

TEST_F(QuantizedPlans, SayWhereAHintWasNotFollowed) {
  const Value sums = p.conv(input(), 4, 1).named("conv").on(CPU);
  const Plan plan = plan_of(p.rounded(relu(sums).named("bound").on(REFERENCE)));
  EXPECT_EQ(plan.step_of("bound").target, CPU);
  EXPECT_NE(plan.step_of("conv").note.find("\"bound\" is not on reference"), std::string::npos);
}

TEST_F(QuantizedPlans, TapsSeeEveryNode) {
  graph.output("y", p.codes(relu(p.conv(input(), 4, 1).named("conv")).named("relu")).named("end"));
  std::map<std::string, DataType> seen;
  const auto tap = [&](const DebugRecord& record) {
    seen[std::string(record.layer_name)] = record.tensor.info.type;
  };
  session_for(graph, CPU, {.tap = tap}).run({{"x", p.random.floats({1, 16, 8, 8})}});
  EXPECT_EQ(seen.at("conv"), F32);
  EXPECT_EQ(seen.at("relu"), F32);
  EXPECT_EQ(seen.at("end"), I8);
}

TEST(NarrowFloats, PlanSaysWhetherTheCpuUsesThem) {
  for (const Precision precision : {Precision::F16, Precision::BF16}) {
    const auto step_in = [](Precision asked) {
      Graph graph;
      graph.hints().precision = asked;
      graph.output("y", linear(graph.input("x", {32, 64}), Random().floats({32, 64})).named("fc"));
      return session_for(graph, CPU).plan().step_of("fc");
    };
    const PlanStep step = step_in(precision);
    EXPECT_EQ(step.note, step.kernel == step_in(Precision::F32).kernel ? "computes in f32" : "");
  }
}

TEST(DequantizedConstants, StayCodesUntilTheirFloatsAreNeeded) {
  Random random;
  const Tensor codes = random.bits({I8, {3, 200, 30}, {{0.5F, 0.25F, 2}, {1, 2, 3}, 0}});
  Tensor reals(TensorInfo{F32, codes.info.shape});
  store_reals(to_reals(codes), reals);
  const Value view = transpose(dequantize(codes), {2, 0, 1});
  EXPECT_EQ(view.constant(), nullptr);
  EXPECT_TRUE(same_bits(*(view * 1).constant(), *transpose(reals, {2, 0, 1}).constant()));
  EXPECT_TRUE(same_bits(*flatten(dequantize(codes), 0).constant(), *flatten(reals, 0).constant()));

  const auto result_with = [&](const Value& weights) {
    Graph graph;
    graph.output("y", conv(graph.input("x", {1, 200, 40}), weights));
    return result_on(CPU, graph, Random().floats({1, 200, 40}));
  };
  EXPECT_TRUE(same_bits(result_with(dequantize(codes)), result_with(reals)));
}

}  // namespace
}  // namespace weft::test

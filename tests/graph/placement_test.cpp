#include "compute/addressable.hpp"
#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using enum TargetHint;

TEST(Placement, NodeBeatsOperatorBeatsHintInForceBeatsContext) {
  Graph graph;
  Value x = graph.input("x", {4});
  x = abs(x).named("by context");
  graph.hints().target = CPU;
  x = abs(x).named("by hint in force");
  x = relu(x).named("by operator");
  x = relu(x).named("by node").on(CPU);
  x = relu(x).named("freed by node").on(DONT_CARE);
  graph.place_operator("relu", REFERENCE);
  graph.output("y", x);

  const Session session = session_for(graph, REFERENCE);
  EXPECT_EQ(session.plan().step_of("by context").target, REFERENCE);
  EXPECT_EQ(session.plan().step_of("by hint in force").target, CPU);
  EXPECT_EQ(session.plan().step_of("by operator").target, REFERENCE);
  EXPECT_EQ(session.plan().step_of("by node").target, CPU);
  EXPECT_EQ(session.plan().step_of("freed by node").target, CPU);

  graph.place_operator("rleu", CPU);
  EXPECT_TRUE(fails_with([&] { compile(graph); }, {"\"rleu\"", "abs, relu"}));
}

TEST(Placement, ANodeOverridesItsHintButNeverToDontCare) {
  const auto plan_with = [](TargetHint insisted) {
    Shift shift;
    shift.insists_on = insisted;
    Graph graph;
    graph.output("y", shift(graph.input("x", {4})).named("stubborn").on(REFERENCE));
    return session_for(graph, CPU).plan();
  };
  const Plan plan = plan_with(CPU);
  EXPECT_EQ(plan.step_of("stubborn").target, CPU);
  EXPECT_EQ(plan.step_of("stubborn").note, "the node overrides the hint reference");
  EXPECT_TRUE(fails_with([&] { plan_with(DONT_CARE); }, {"\"stubborn\"", "DONT_CARE"}));
}

// In a build without OpenCL, the reason is that there is no device.
TEST(Placement, AnUnservedHintFallsBackWithItsReasonUnlessStrict) {
  Graph graph;
  graph.output("y", Shift{}(Shift{}(graph.input("x", {1})).named("first")).named("second"));
  const std::string reason = WEFT_HAS_OPENCL ? "shift has no OpenCL kernel" : "has no OpenCL";

  Session session = session_for(graph, OPENCL, {});
  EXPECT_EQ(to_reals(result_of(session, tensor_of({DataType::F32, {1}}, {1}))), Reals{3});
  EXPECT_EQ(session.plan().step_of("first").target, CPU);
  EXPECT_NE(session.plan().step_of("first").note.find(reason), std::string::npos);
  EXPECT_TRUE(fails_with([&] { compile(graph, context_for(OPENCL), {.strict = true}); },
                         {"\"first\"", "\"second\"", reason}));
}

TEST(Placement, OnlyAHintPicksTheReference) {
  const TensorInfo doubles{DataType::F64, {1, 1}};
  Graph graph;
  graph.output("y", linear(graph.input_like("x", doubles), tensor_of(doubles, {3})).named("wide"));
  EXPECT_TRUE(fails_with([&] { compile(graph, context_for(DONT_CARE)); },
                         {"\"wide\"", "not on cpu", "not on opencl"}));
  EXPECT_EQ(to_reals(result_on(REFERENCE, graph, tensor_of(doubles, {2}))), Reals{6});
}

TEST(Placement, MethodAndPrecisionAreServedOrExplained) {
  Random random;
  const auto graph_with = [&](ConvolutionMethod method, std::int64_t window) {
    Graph graph;
    graph.hints().convolution = method;
    const Value x = graph.input("x", {1, 16, 12, 12});
    graph.output("y", conv2d(x, random.floats({16, 16, window, window})).named("conv"));
    return graph;
  };
  const auto step_with = [&](ConvolutionMethod method, std::int64_t window, bool strict) {
    return session_for(graph_with(method, window), CPU, {.strict = strict}).plan().step_of("conv");
  };
  using enum ConvolutionMethod;
  EXPECT_NE(step_with(WINOGRAD, 3, true).kernel, step_with(GEMM, 3, true).kernel);
  EXPECT_EQ(step_with(WINOGRAD, 1, false).note, "cpu has no Winograd method for this convolution");
  EXPECT_TRUE(fails_with([&] { step_with(WINOGRAD, 1, true); }, {"\"conv\"", "no Winograd"}));

  Graph graph;
  graph.hints().precision = Precision::F16;
  graph.output("y", relu(graph.input("x", {1})).named("narrow"));
  EXPECT_EQ(session_for(graph, CPU).plan().step_of("narrow").note, "computes in f32");
}

TEST(Support, SaysYesOrWhyNot) {
  const TensorInfo matrix{DataType::F32, {3, 3}};
  const TensorInfo doubles{DataType::F64, {3, 3}};
  const GraphContext context = context_for(DONT_CARE);
  for (const TargetHint target : fast_targets()) {
    EXPECT_TRUE(is_supported(target, MatMul{}, {matrix, matrix}, context));
    EXPECT_NE(is_supported(target, MatMul{}, {doubles, doubles}, context).reason.find("f64"),
              std::string::npos);
  }
  EXPECT_TRUE(is_supported(REFERENCE, MatMul{}, {doubles, doubles}));
  EXPECT_FALSE(is_supported(DONT_CARE, MatMul{}, {doubles, doubles}, context));
  EXPECT_EQ(is_supported(CPU, MatMul{}, {matrix}).reason, "got 1 inputs; expected 2 to 3");
  EXPECT_TRUE(is_supported(DONT_CARE, Shift{}, {matrix}, context));
  EXPECT_FALSE(is_supported(OPENCL, Shift{}, {matrix}, context));

  // Nothing is allocated, so any size that has addresses can be asked about.
  if (kHas32BitAddresses) return;
  const TensorInfo huge{DataType::F32, {1 << 20, 1 << 20}};
  EXPECT_TRUE(is_supported(CPU, Elementwise::of(ElementOp::RELU), {huge}));
  EXPECT_FALSE(is_supported(OPENCL, Elementwise::of(ElementOp::RELU), {huge}, context));
}

TEST(Context, ChoosesThreadsAndKernels) {
  const cpu::Isa slowest = cpu::available_isas().back();
  const GraphContext context{{.threads = 3, .isa = slowest}};
  EXPECT_EQ(context.thread_pool().threads(), 3);
  EXPECT_EQ(context.cpu_device().isa, slowest);
  EXPECT_EQ(&GraphContext(context).thread_pool(), &context.thread_pool());
  EXPECT_TRUE(fails_with([] { GraphContext{{.device = "no such device"}}; }, {"OpenCL"}));
}

}  // namespace
}  // namespace weft::test

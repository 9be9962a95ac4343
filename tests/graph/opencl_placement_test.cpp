#include <cstdlib>
#include <iostream>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using enum TargetHint;

GraphContext context_posing(const std::function<void(opencl::DeviceInfo&)>& change) {
  opencl::DeviceInfo info = opencl_device()->info();
  change(info);
  return GraphContext{{.threads = 1, .opencl_device = opencl_device()->posing_as(info)}};
}

GraphContext discrete_gpu() {
  return context_posing([](opencl::DeviceInfo& info) {
    info.is_cpu = info.shares_host_memory = false;
    info.compute_units = 100;
  });
}

Graph products(std::int64_t size) {
  Graph graph;
  const Value x = graph.input("x", {size, size});
  graph.output("y", matmul(relu(matmul(x, x).named("first")).named("between"), x).named("last"));
  return graph;
}

std::vector<std::string> transfers_of(const Plan& plan) {
  std::vector<std::string> transfers;
  for (const PlanStep& step : plan.steps) {
    if (step.kind == PlanStep::Kind::TRANSFER) transfers.push_back(step.kernel + " " + step.name());
  }
  return transfers;
}

TEST(DontCare, AConnectedRunMovesWhereTheWorkOutweighsTheTransfers) {
  const Plan small = Session{compile(products(8), discrete_gpu())}.plan();
  const Plan large = Session{compile(products(512), discrete_gpu())}.plan();
  for (const char* node : {"first", "between", "last"}) {
    EXPECT_EQ(small.step_of(node).target, CPU);
    EXPECT_EQ(large.step_of(node).target, OPENCL);
  }
  EXPECT_EQ(transfers_of(large), (std::vector<std::string>{"upload x", "download last"}));

  Graph light;
  light.output("y", relu(light.input("x", {1 << 22})).named("light"));
  EXPECT_EQ(Session{compile(light, discrete_gpu())}.plan().step_of("light").target, CPU);
}

TEST(DontCare, StaysOnTheDeviceBetweenItsNodes) {
  Graph graph;
  const Value x = relu(graph.input("x", {8})).on(OPENCL);
  graph.output("y", relu(relu(x).named("free")).on(OPENCL));
  EXPECT_EQ(Session{compile(graph, discrete_gpu(), {.fuse = false})}.plan().step_of("free").target,
            OPENCL);
}

TEST(DontCare, NeverPrefersAnOpenClCpu) {
  const GraphContext context = context_posing([](opencl::DeviceInfo& info) {
    info.is_cpu = true;
    info.compute_units = 1000;
  });
  EXPECT_EQ(Session{compile(products(512), context)}.plan().step_of("first").target, CPU);
}

TEST(Transfers, HappenOncePerTensorAndAreMapsWhereMemoryIsShared) {
  Graph graph;
  const Value host = relu(graph.input("x", {5, 7})).named("host").on(CPU);
  const Value device = (relu(host).on(OPENCL) + host).named("device").on(OPENCL);
  graph.output("y", (relu(device).on(CPU) + device + host).on(CPU));
  const Tensor x = Random().floats({5, 7});

  for (const bool shared : {false, true}) {
    const auto change = [&](opencl::DeviceInfo& info) { info.shares_host_memory = shared; };
    Session session{compile(graph, context_posing(change), {.strict = true, .fuse = false})};
    EXPECT_EQ(transfers_of(session.plan()),
              (shared ? std::vector<std::string>{"map host", "map device"}
                      : std::vector<std::string>{"upload host", "download device"}));
    result_of(session, Random(2).floats({5, 7}));
    EXPECT_LE(relative_error(result_of(session, x), result_on(CPU, graph, x)), 1e-6);
    EXPECT_LE(relative_error(session.output("y"),
                             tensor_of(x.info, to_reals(*(relu(x) * 5.0F).constant()))),
              1e-6);
  }
}

TEST(Transfers, AConcatenationIsMappedOnlyOnceAllOfItIsWritten) {
  const Tensor x = Random().floats({5, 7});
  const GraphContext context =
      context_posing([](opencl::DeviceInfo& info) { info.shares_host_memory = true; });
  for (const auto& [here, there] : {std::pair{OPENCL, CPU}, {CPU, OPENCL}}) {
    Graph graph;
    const Value input = graph.input_like("x", x.info);
    const Value first = relu(input).on(here);
    const Value second = (input + input).on(here);
    const Value inner = concat({first, second}, 0).named("inner").on(here);
    const Value third = relu((inner + inner).on(there)).on(here);
    graph.output("y", relu(concat({first, second, third}, 0).named("outer").on(here)).on(there));
    Session session{compile(graph, context, {.strict = true, .fuse = false})};
    const Plan plan = session.plan();
    EXPECT_EQ(plan.step_of("outer").kernel, "in place");
    EXPECT_EQ(std::ranges::count(transfers_of(plan), "map inner"), 0);
    EXPECT_EQ(std::ranges::count(transfers_of(plan), "map outer"), 1);
    EXPECT_EQ(count_steps(plan, PlanStep::Kind::COPY), 0);
    const Value both = concat({relu(x), Value(x) * 2.0F}, 0);
    EXPECT_EQ(to_reals(result_of(session, x)),
              to_reals(*relu(concat({both, both * 2.0F}, 0)).constant()));
  }
}

TEST(Transfers, AnUploadSeesTheDownloadBeforeIt) {
  Graph graph;
  graph.hints().target = OPENCL;
  graph.output("y", relu(flatten(relu(graph.input("x", {5, 7}))).on(CPU)));
  Session session{compile(graph, discrete_gpu(), {.strict = true})};
  const Tensor x = Random().tensor({DataType::F32, {5, 7}}, 1, 2);
  EXPECT_TRUE(same_bits(result_of(session, x), x));
  EXPECT_EQ(transfers_of(session.plan()).size(), 4U);
}

TEST(Arena, MayExceedTheLargestAllocation) {
  constexpr std::int64_t kCount = 1000;
  constexpr std::size_t kLimit = 10'000;
  Graph graph;
  graph.hints().target = OPENCL;
  std::vector<Value> alive{graph.input("x", {kCount})};
  for (int i = 0; i < 8; ++i) alive.push_back(alive.back() + alive.front());
  Value sum = alive.front();
  for (const Value& value : alive) sum = sum + value;
  graph.output("y", sum);

  const GraphContext context =
      context_posing([](opencl::DeviceInfo& info) { info.max_allocation = kLimit; });
  Session session{compile(graph, context, {.strict = true, .fuse = false})};
  EXPECT_GT(session.plan().device_bytes, 3 * kLimit);
  const Tensor x = Random().floats({kCount});
  EXPECT_LE(relative_error(result_of(session, x), *(x * Value(46)).constant()), 1e-6);

  graph.reshape_input("x", {3 * kCount});
  EXPECT_TRUE(
      fails_with([&] { compile(graph, context, {.strict = true}); }, {"12000 bytes", "10000"}));
}

TEST(Transfers, ALargeUploadGoesInRounds) {
  opencl::DeviceInfo info = opencl_device()->info();
  info.shares_host_memory = false;
  Random random;
  const Shape shape{600'001};
  Graph graph;
  graph.output("y", relu(graph.input("x", {shape[0]})));
  Session session{compile(
      graph, GraphContext{{.target = OPENCL, .opencl_device = opencl_device()->posing_as(info)}})};
  for (const Tensor& x : {random.floats(shape), random.floats(shape)}) {
    EXPECT_EQ(relative_error(result_of(session, x), result_on(TargetHint::CPU, graph, x)), 0);
  }
}

// The loader reads its environment once, so this needs a process of its own.
[[noreturn]] void print_the_fallback_without_drivers() {
  setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
  unsetenv("OCL_ICD_FILENAMES");
  Session session{compile(products(1), GraphContext{{.target = OPENCL}})};
  const PlanStep step = session.plan().step_of("first");
  std::cerr << to_string(step.target) << ": " << step.note;
  std::exit(static_cast<int>(to_reals(result_of(session, Tensor({1, 1}, std::vector{2.0F})))[0]));
}

TEST(Fallback, AMachineWithoutADeviceRunsOnTheCpuAndSaysWhatToInstall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(print_the_fallback_without_drivers(), testing::ExitedWithCode(8),
              "cpu: not on opencl: there is no OpenCL device; install");
}

TEST(Context, ChoosesADeviceByIndexOrName) {
  const std::string best = opencl::list_devices().at(0).name;
  EXPECT_EQ(GraphContext{{.device = "0"}}.opencl_device()->info().name, best);
  EXPECT_EQ(GraphContext{{.device = best.substr(1)}}.opencl_device()->info().name, best);
  EXPECT_TRUE(fails_with([] { GraphContext{{.device = "99"}}; }, {"\"99\"", best}));
}

}  // namespace
}  // namespace weft::test

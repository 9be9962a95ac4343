#include <csignal>

#include <weft/opencl.hpp>

#include "kernels_cl/runtime/disk_cache.hpp"
#include "tests/faults/failing_opencl.hpp"
#include "tests/faults/hostile_names.hpp"
#include "tests/faults/networks.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

constexpr long kTrials = 60;

// One small program. Weights go to the device, and a tensor goes there and back.
Graph two_targets(const std::string& name = "step") {
  Graph graph;
  const Value x = graph.input("x", {{"rows", 1}, 8});
  const Value scale = Random().floats({8});
  const Value on_device = (x * scale).named(name);
  graph.output("y", Shift{}(on_device).on(TargetHint::CPU) * scale);
  return graph;
}

Graph one_step() {
  Graph graph;
  graph.output("y", graph.input("x", {1, 8}) * Random().floats({8}));
  return graph;
}

GraphContext on(std::shared_ptr<const opencl::Device> device) {
  return GraphContext{
      {.target = TargetHint::OPENCL, .threads = 2, .opencl_device = std::move(device)}};
}

// With tensors that are mapped, and with tensors that are copied.
std::vector<GraphContext> both_kinds_of_device() {
  std::vector<GraphContext> contexts;
  for (const bool shares : {true, false}) {
    opencl::DeviceInfo info = watched_device()->info();
    info.shares_host_memory = shares;
    contexts.push_back(on(watched_device()->posing_as(info)));
  }
  return contexts;
}

void run_and_wait(Session& session, Bindings inputs, Bindings outputs = {}) {
  clReleaseEvent(opencl::run_async(session, inputs, outputs));
  session.wait();
}

class OpenCl : public testing::Test {
 protected:
  OpenCl() { watched_device(); }
  ~OpenCl() override {
    refusal_status = CL_OUT_OF_HOST_MEMORY;
    lost_status = terminated_status = build_status = 0;
  }

  // A lasting refusal of every call would be a lost device, since not even a wait gets through.
  static void sweep_both(const std::function<void()>& scenario) {
    for (const int status : {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY}) {
      refusal_status = status;
      sweep(opencl_calls, kTrials, scenario, {Outage::ONCE});
    }
    sweep(heap, kTrials, scenario);
  }

  Tensor one = Random().floats({1, 8});
  Tensor three = Random().floats({3, 8});
};

TEST_F(OpenCl, AnyCallMayRunOutOfMemory) {
  const Graph graph = two_targets();
  const Tensor of_one = result_on_cpu(graph, one);
  const Tensor of_three = result_on_cpu(graph, three);
  for (const GraphContext& context : both_kinds_of_device()) {
    sweep_both([&] {
      const Model model = attempt([&] { return compile(graph, context, {.strict = true}); });
      Session session = attempt([&] { return Session{model}; });
      expect_result(session, one, of_one);
      attempt([&] { return session.profile({{"x", one}}); });
      attempt([&] { run_and_wait(session, {{"x", three}}); });
      EXPECT_EQ(relative_error(session.output("y"), of_three), 0);
      expect_result(session, one, of_one);
    });
  }
}

TEST_F(OpenCl, SoMayARunThatIsOnlyQueued) {
  const auto device = watched_device();
  const Model model = compile(one_step(), on(device));
  const Tensor expected = result_on_cpu(one_step(), one);
  const opencl::Memory x = device->allocate(one.info.bytes(), one.data);
  sweep_both([&] {
    const Tensor result(one.info);
    const opencl::Memory y = device->allocate(result.info.bytes(), result.data);
    Session session{model};
    attempt([&] {
      run_and_wait(session, {{"x", x.buffer(), one.info}}, {{"y", y.buffer(), one.info}});
    });
    const auto queue = device->make_queue();
    queue->read(y.buffer(), result.data, result.info.bytes());
    queue->finish();
    EXPECT_EQ(relative_error(result, expected), 0);
  });
}

TEST_F(OpenCl, ADeviceThatCouldNotBeOpenedIsTriedAgain) {
  const auto scenario = [&] {
    const GraphContext context{{.threads = 1}};
    EXPECT_NE(attempt([&] { return context.opencl_device(); }), nullptr);
  };
  sweep(opencl_calls, kTrials, scenario);
  sweep(heap, kTrials, scenario);
}

TEST_F(OpenCl, MemoryMayRunOutInTheDiskCache) {
  const ScratchFolder folder;
  const opencl::DiskCache cache(folder / "cache", 100);
  const std::string value(50, 'v');
  sweep(heap, kTrials, [&] {
    for (const std::string key : {"one", "another"}) {
      EXPECT_TRUE(attempt([&] { return cache.write(key, value); }));
      attempt([&] { return cache.read(key); });
    }
  });
}

TEST_F(OpenCl, AFailedBuildIsAnErrorThatIsNotKept) {
  const Model model = compile(one_step(), on(opencl::open_device()));
  build_status = CL_BUILD_PROGRAM_FAILURE;
  EXPECT_TRUE(fails_with([&] { Session{model}; }, {"node \"", "does not build"}));
  const long held = opencl_calls.held;
  build_status = CL_OUT_OF_HOST_MEMORY;
  EXPECT_THROW(Session{model}, OutOfMemoryError);
  EXPECT_EQ(opencl_calls.held, held);
  build_status = 0;
  Session session{model};
  expect_result(session, one, result_on_cpu(one_step(), one));
}

TEST_F(OpenCl, ALostDeviceIsNamedAndEverythingIsReleased) {
  const Graph graph = two_targets();
  for (const GraphContext& context : both_kinds_of_device()) {
    std::ignore = Session{compile(graph, context)};
    const long held = opencl_calls.held;
    for (const int status : {CL_OUT_OF_RESOURCES, CL_INVALID_COMMAND_QUEUE, -9999}) {
      Session session{compile(graph, context)};
      session.run({{"x", one}});
      lost_status = status;
      EXPECT_THROW(session.run({{"x", one}}), DeviceLostError) << status;
      EXPECT_TRUE(fails_with([&] { session.output("y"); }, {"no value"}));
      lost_status = 0;
    }
    EXPECT_EQ(opencl_calls.held, held);
  }
}

TEST_F(OpenCl, AFailureThatOnlyEventsShowIsAnError) {
  const Graph graph = two_targets();
  for (const GraphContext& context : both_kinds_of_device()) {
    Session session{compile(graph, context)};
    terminated_status = CL_OUT_OF_RESOURCES;
    EXPECT_THROW(session.run({{"x", one}}), DeviceLostError);
    terminated_status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    EXPECT_THROW(session.run({{"x", one}}), OutOfMemoryError);
    terminated_status = 0;
    expect_result(session, one, result_on_cpu(graph, one));
  }
}

TEST_F(OpenCl, NamesNeverReachKernelSource) {
  const GraphContext context = on(watched_device());
  std::ignore = Session{compile(two_targets(), context)};
  const long built = programs_built;
  Random random;
  for (int round = 0; round < 10; ++round)
    Session{compile(two_targets(hostile_name(random)), context)};
  EXPECT_EQ(programs_built, built);
}

// In a new process, which has loaded no driver yet.
TEST(OpenClDeathTest, LoadingADriverLeavesSignalsAloneAndPrintsNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto use_opencl = [&] {
    std::signal(SIGINT, [](int /*number*/) {});
    const auto before = handlers();
    Session session{compile(one_step(), on(opencl::open_device()))};
    result_of(session, Random().floats({1, 8}));
    std::_Exit(handlers() == before ? 0 : 1);
  };
  EXPECT_EXIT(use_opencl(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace weft::test

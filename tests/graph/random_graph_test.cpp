#include "tests/graph/random_graph.hpp"

namespace weft::test {
namespace {

// Nodes that no output needs are in no plan, so `expected` says which to look for.
void expect_placed_as_hinted(const RandomGraph& random_graph, const Plan& plan,
                             const Plan& expected) {
  for (const auto& [name, target] : random_graph.placements) {
    const auto holds_it = [&name](const PlanStep& step) {
      return std::ranges::count(step.nodes, name) > 0;
    };
    if (std::ranges::none_of(expected.steps, holds_it)) continue;
    EXPECT_EQ(plan.step_of(name).target, target) << name;
    EXPECT_EQ(plan.step_of(name).note, "") << name;
  }
}

// Returns how many steps held several nodes.
int check_random_graph(std::uint64_t seed, const std::vector<TargetHint>& targets,
                       const GraphContext& context) {
  Random random(seed);
  const TensorInfo info{DataType::F32, RandomGraph::shape()};
  const Tensor x = random.tensor(random.layout(info));
  Session oracle{compile(RandomGraph(seed, {TargetHint::REFERENCE}).graph, context)};
  oracle.run({{"x", x}});

  int fused_steps = 0;
  const RandomGraph random_graph(seed, targets);
  for (const bool fuse : {false, true}) {
    Session session{compile(random_graph.graph, context, {.strict = true, .fuse = fuse})};
    const Tensor y = random.tensor(random.layout(info));
    session.run({{"x", x}}, {{"y", y}});
    SCOPED_TRACE(testing::Message() << "seed " << seed << '\n' << session.plan());
    EXPECT_LE(relative_error(y, oracle.output("y")), 1e-4);
    EXPECT_LE(relative_error(session.output("z"), oracle.output("z")), 1e-4);
    expect_placed_as_hinted(random_graph, session.plan(), oracle.plan());
    for (const PlanStep& step : session.plan().steps) {
      EXPECT_TRUE(fuse || step.nodes.size() == 1);
      fused_steps += step.nodes.size() > 1 ? 1 : 0;
    }
  }
  return fused_steps;
}

TEST(RandomGraphs, MatchTheReferenceOnTheHost) {
  const GraphContext context{{.threads = 2}};
  int fused_steps = 0;
  for (int seed = 0; seed < 200; ++seed) {
    fused_steps += check_random_graph(
        seed, {TargetHint::CPU, TargetHint::CPU, TargetHint::REFERENCE}, context);
  }
  EXPECT_GT(fused_steps, 50);
}

#if WEFT_HAS_OPENCL
TEST(RandomGraphs, MatchTheReferenceAcrossTheDevice) {
  using enum TargetHint;
  int fused_steps = 0;
  for (int seed = 0; seed < 40; ++seed) {
    opencl::DeviceInfo info = opencl_device()->info();
    info.shares_host_memory = seed % 2 == 0;
    const GraphContext context{{.threads = 2, .opencl_device = opencl_device()->posing_as(info)}};
    fused_steps += check_random_graph(seed, {CPU, OPENCL, OPENCL, REFERENCE}, context);
  }
  EXPECT_GT(fused_steps, 10);
}
#endif

}  // namespace
}  // namespace weft::test

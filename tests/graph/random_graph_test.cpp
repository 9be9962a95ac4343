#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

// A branching graph whose values are all [2, 4, 5, 5], with a random target on every node. The same
// seed gives the same nodes and weights, whatever the targets.
class RandomGraph {
 public:
  static Shape shape() { return {2, 4, 5, 5}; }

  RandomGraph(std::uint64_t seed, std::vector<TargetHint> targets)
      : random_(seed), placer_(~seed), targets_(std::move(targets)) {
    values_.push_back(graph.input_like("x", {DataType::F32, shape()}));
    for (auto left = random_.integer(4, 14); left > 0; --left) values_.push_back(grow());
    graph.output("y", values_.back());
    graph.output("z", any_value());
  }

  Graph graph;
  std::vector<std::pair<std::string, TargetHint>> placements;

 private:
  // Mostly the latest, so that chains form and fuse.
  Value any_value() {
    return random_.coin() ? values_.back() : values_[random_.integer(0, std::ssize(values_) - 1)];
  }

  // Neighbours tend to share a target, or little would fuse.
  Value placed(const Value& value) {
    if (placements.empty() || placer_.integer(0, 2) == 0) {
      target_ = targets_[placer_.integer(0, std::ssize(targets_) - 1)];
    }
    placements.emplace_back("node " + std::to_string(placements.size()), target_);
    return value.named(placements.back().first).on(target_);
  }

  Value convolved(const Value& x, std::int64_t window) {
    const Tensor weights =
        random_.tensor({DataType::F32, {4, x.shape()[1], window, window}}, -0.3, 0.3);
    const Value bias = random_.coin() ? Value(random_.floats({4})) : Value();
    return placed(conv2d(x, weights, bias, {.padding = {window / 2, window / 2}}));
  }

  Value normalised(const Value& x) {
    const Tensor scale = random_.floats({4});
    const Tensor variance = random_.tensor({DataType::F32, {4}}, 0.5, 2);
    return placed(batch_norm(x, scale, scale, variance, variance));
  }

  Value grow() {
    const Value x = any_value();
    const Value y = any_value();
    switch (random_.integer(0, 10)) {
      case 0: return placed(relu(x));
      case 1: return placed(x + y);
      case 2: return placed(x - random_.floats({4, 1, 1}));
      case 3: return convolved(x, 3);
      case 4: return placed(relu(normalised(convolved(x, 1))));
      case 5: return placed(relu(placed(convolved(x, 3) + y)));
      case 6: return convolved(placed(concat({x, y}, 1)), 1);
      case 7: return placed(max_pool(x, {.window = {3, 3}, .stride = {1, 1}, .padding = {1, 1}}));
      case 8: return placed(transpose(x, {0, 1, 3, 2}));
      case 9: return placed(reshape(placed(softmax(placed(flatten(x)))), shape()));
      default: return placed(linear(x, random_.floats({5, 5})));
    }
  }

  Random random_;
  Random placer_;
  std::vector<TargetHint> targets_;
  TargetHint target_ = TargetHint::CPU;
  std::vector<Value> values_;
};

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

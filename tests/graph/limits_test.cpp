#include "compute/addressable.hpp"
#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using Values = std::vector<Value>;

constexpr std::int64_t kMebi = 1 << 20;

Tensor zeros(const Shape& shape) { return Tensor(TensorInfo{DataType::F32, shape}); }

// Takes no memory.
Value repeated(const Shape& shape) { return expand(1.0F, shape); }

// Constants are counted where a layer computes them, as a model file's are.
Value within(const Value& x, const std::function<Value()>& compute) {
  return add_layer({[=](const Values& /*in*/) { return Values{compute()}; }}, {x}).front();
}

Session cpu_session(const Graph& graph) {
  return Session(compile(graph, GraphContext{{.target = TargetHint::CPU, .threads = 1}}));
}

TEST(Limits, CountNodes) {
  Graph graph({.nodes = 3});
  const Value y = relu(relu(relu(graph.input("x", {2}))));
  EXPECT_TRUE(
      fails_with([&] { relu(y); }, {"limit on nodes is 3", "Limits::nodes", "--max-nodes"}));
  graph.output("y", y);
  EXPECT_NO_THROW(cpu_session(graph));
}

TEST(Limits, ALongSequenceIsRefusedBeforeItIsUnrolled) {
  Graph graph;
  const Value x = graph.input("x", {100'000, 1, 1});
  EXPECT_TRUE(
      fails_with([&] { lstm(x, {zeros({4, 1}), zeros({4, 1})}); }, {"at least 1600", "nodes"}));
  EXPECT_TRUE(fails_with([&] { unstack(graph.input("z", {600'000})); }, {"at least 1200"}));
}

TEST(Limits, CountTheNodesOfEachPlan) {
  Graph graph({.nodes = 100});
  graph.output("y",
               rnn(graph.input("x", {{"T", 2}, 1, 1}), {zeros({1, 1}), zeros({1, 1})}).outputs);
  Session session = cpu_session(graph);
  EXPECT_TRUE(fails_with([&] { session.run({{"x", zeros({50, 1, 1})}}); }, {"Limits::nodes"}));
  for (std::int64_t steps = 1; steps < 10; ++steps) {
    EXPECT_EQ(result_of(session, zeros({steps, 1, 1})).info.count(), steps);
  }
}

TEST(Limits, CountNesting) {
  const std::function<Value(const Value&, int)> nest = [&](const Value& x, int depth) {
    if (depth == 0) return relu(x);
    return add_layer({[&](const Values& in) { return Values{nest(in[0], depth - 1)}; }}, {x})[0];
  };
  Graph graph({.nesting = 4});
  const Value x = graph.input("x", {2});
  EXPECT_TRUE(fails_with([&] { nest(x, 5); }, {"limit on nesting is 4"}));
  EXPECT_NO_THROW(nest(x, 4));
}

TEST(Limits, NoTensorMayBeLarger) {
  Graph graph({.memory = 4 * kMebi});
  const Value x = graph.input("x", {1, 1, 1024, 1024});
  EXPECT_TRUE(fails_with([&] { graph.input("big", {kMebi + 1}); }, {"\"big\"", "Limits::memory"}));
  EXPECT_TRUE(fails_with([&] { tile(x, {1, 2, 1, 1}); }, {"f32[1, 2, 1024, 1024]", "too large"}));
  EXPECT_TRUE(fails_with([&] { graph.input("empty", {0, kMebi * kMebi}); }, {"too large"}));
  const PoolOptions vast{
      .window = {kMebi, kMebi}, .stride = {kMebi, kMebi}, .padding = {kMebi, kMebi}};
  EXPECT_TRUE(fails_with([&] { max_pool(x, vast); }, {"padded", "too large"}));
}

TEST(Limits, CountTheConstantsThatAreAlive) {
  Graph graph({.memory = kMebi});
  const Value x = graph.input("x", {});
  const auto fold = [&] { return within(x, [] { return -repeated({kMebi / 10}); }); };
  for (int i = 0; i < 5; ++i) fold();
  const Values kept{fold(), fold()};
  EXPECT_TRUE(fails_with(fold, {"limit on memory is 1048576"}));
}

TEST(Limits, BoundTheTimeOfFolding) {
  Graph graph;
  const Value x = graph.input("x", {});
  const auto convolve = [] {
    return conv2d(repeated({1, 1, 4096, 4096}), repeated({1, 1, 2048, 2048}), {});
  };
  EXPECT_TRUE(fails_with([&] { within(x, convolve); }, {"too long", "Limits::memory"}));
  EXPECT_TRUE(fails_with([&] { dft(graph.input("z", {1, 1 << 29, 1})); },
                         {kHas32BitAddresses ? "too large" : "too long"}));
}

TEST(Limits, CountWeightsBeforePackingThem) {
  Graph graph({.memory = kMebi});
  Value y = graph.input("x", {1, 256});
  for (int i = 0; i < 5; ++i) y = linear(y, zeros({256, 256}));
  graph.output("y", y);
  const Model model = compile(graph, GraphContext{{.target = TargetHint::CPU, .threads = 1}});
  EXPECT_TRUE(fails_with([&] { Session{model}; }, {"limit on memory"}));
  EXPECT_EQ(model.packed_bytes(), 0U);
}

TEST(Limits, ForgetWhatARefusedPlanPacked) {
  Graph graph({.memory = kMebi});
  graph.output("y", linear(graph.input("x", {512, 256}), zeros({448, 256})));
  const Model model = compile(graph, GraphContext{{.target = TargetHint::CPU, .threads = 1}});
  EXPECT_TRUE(fails_with([&] { Session{model}; }, {"it takes at least"}));
  EXPECT_EQ(model.packed_bytes(), 0U);
}

TEST(Limits, CountTheMemoryOfEachPlan) {
  Graph graph({.memory = kMebi});
  const Value x = graph.input("x", {{"N", 4}});
  graph.output("y", softmax(x));
  graph.output("z", softmax(-x));
  Session session = cpu_session(graph);
  // The outputs and the tensor between two nodes fit only one by one.
  EXPECT_TRUE(
      fails_with([&] { session.run({{"x", zeros({kMebi / 10})}}); }, {"it takes at least"}));
  EXPECT_TRUE(fails_with([&] { session.run({{"x", zeros({kMebi})}}); }, {"\"x\"", "too large"}));
  EXPECT_EQ(to_reals(result_of(session, zeros({2}))), (Reals{0.5, 0.5}));
}

}  // namespace
}  // namespace weft::test

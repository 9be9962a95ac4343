#include <latch>
#include <thread>

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using enum TargetHint;

Graph small_network() {
  Random random;
  Graph graph;
  Value x = graph.input("x", {{"batch", 1}, 8, {"height", 24}, {"width", 24}});
  x = relu(conv2d(x, random.floats({32, 8, 3, 3}), random.floats({32})));
  graph.output("y", linear(flatten(global_average_pool(x)), random.floats({10, 32})));
  return graph;
}

TEST(Session, RunsNewShapesAndComesBackToOldOnes) {
  const Graph graph = small_network();
  Session oracle = session_for(graph, REFERENCE);
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    Random random;
    for (int run = 0; run < 24; ++run) {
      const Tensor x = random.floats({run % 3, 8, 3 + run % 4, 5});
      EXPECT_LE(relative_error(result_of(session, x), result_of(oracle, x)), 1e-4) << run;
    }
    EXPECT_TRUE(
        fails_with([&] { result_of(session, random.floats({1, 8, 2, 5})); }, {"conv", "spans 3"}));
    EXPECT_EQ(result_of(session, random.floats({2, 8, 3, 3})).info.shape, (Shape{2, 10}));
  }
}

TEST(Session, NamesWhatIsWrongWithABinding) {
  Graph graph;
  const Value first = graph.input("x", {{"n", 2}, 3});
  graph.output("y", first + graph.input("w", {{"n", 2}, 1}));
  Session session = session_for(graph, CPU);
  Random random;
  const Tensor x = random.floats({2, 3});
  const Tensor w = random.floats({2, 1});
  const auto fails = [&](Bindings inputs, Bindings outputs, const std::string& phrase) {
    return fails_with([&] { session.run(inputs, outputs); }, {phrase});
  };
  EXPECT_TRUE(fails_with([&] { session.output("y"); }, {"until a run"}));
  EXPECT_TRUE(fails({{"x", x}}, {}, "\"w\" is not given"));
  EXPECT_TRUE(fails({{"x", x}, {"x", x}}, {}, "given twice"));
  EXPECT_TRUE(fails({{"image", x}}, {}, "no input \"image\"; it has \"x\", \"w\""));
  EXPECT_TRUE(fails({{"x", Tensor({DataType::U8, {2, 3}})}}, {}, "has type u8; expected f32"));
  EXPECT_TRUE(fails({{"x", w}, {"w", w}}, {}, "has shape [2, 1]; expected [n, 3]"));
  EXPECT_TRUE(fails({{"x", x}, {"w", random.floats({4, 1})}}, {}, "\"n\" is 4"));
  EXPECT_TRUE(fails({{"x", std::vector<float>(5)}, {"w", w}}, {}, "has 5 elements"));
  EXPECT_TRUE(fails({{"x", TensorView(nullptr, x.info)}, {"w", w}}, {}, "null pointer"));
  EXPECT_TRUE(fails({{"x", x}, {"w", w}}, {{"y", w}}, "the result has [2, 3]"));
  EXPECT_TRUE(fails({{"x", x}, {"w", w}}, {{"y", std::vector<float>(5)}}, "room for 5"));
  EXPECT_TRUE(fails({{"x", x}, {"w", w}}, {{"y", TensorView(x.data, x.info.with_strides({0, 1}))}},
                    "none to be 0"));

  std::vector<float> y(7, -1);
  session.run({{"x", std::vector<float>{1, 2, 3, 4, 5, 6}}, {"w", std::vector<float>{10, 20}}},
              {{"y", y}});
  EXPECT_EQ(y, (std::vector<float>{11, 12, 13, 24, 25, 26, -1}));
  EXPECT_EQ(session.output("y").info.shape, (Shape{2, 3}));
}

TEST(Session, AnInputMayOverlapAnOutput) {
  Graph graph;
  graph.output("y", transpose(graph.input("x", {{"rows", 2}, {"columns", 2}}), {1, 0}));
  Session session = session_for(graph, CPU);
  const Tensor original = Random().floats({70, 70});
  const Tensor x = Tensor::copy_of(original);
  session.run({{"x", x}}, {{"y", x}});
  session.run({{"x", x}});
  EXPECT_TRUE(same_bits(session.output("y"), original));
  session.run({{"x", session.output("y")}});
  EXPECT_TRUE(same_bits(session.output("y"), x));
}

TEST(Session, AGrowingOutputCanBeFedBack) {
  Graph graph;
  const Value x = graph.input("x", {{"length", 1}});
  graph.output("y", concat({x, x + 1.0F}, 0));
  Session session = session_for(graph, CPU);
  session.run({{"x", std::vector{0.0F}}});
  for (int i = 0; i < 2; ++i) session.run({{"x", session.output("y")}});
  EXPECT_EQ(to_reals(session.output("y")), (Reals{0, 1, 1, 2, 1, 2, 2, 3}));
}

TEST(Session, InputsConstantsAndRepeatsAreOutputsToo) {
  const Tensor constant({2}, std::vector{7.0F, 8.0F});
  for (const TargetHint target : fast_targets()) {
    Graph graph;
    const Value x = graph.input("x", {2});
    const Value y = relu(x);
    graph.output("input", x);
    graph.output("constant", constant);
    graph.output("y", y);
    graph.output("again", y);
    graph.output("counted", y, graph.input("count", {}, DataType::I32));
    Session session = session_for(graph, target);
    session.run({{"x", std::vector{3.0F, -1.0F}}, {"count", std::vector{1}}});
    EXPECT_EQ(to_reals(session.output("input")), (Reals{3, -1}));
    EXPECT_EQ(to_reals(session.output("constant")), (Reals{7, 8}));
    EXPECT_EQ(to_reals(session.output("y")), (Reals{3, 0}));
    EXPECT_EQ(to_reals(session.output("again")), (Reals{3, 0}));
    EXPECT_EQ(to_reals(session.output("counted")), Reals{3});
  }
}

TEST(Session, ReusesTheMemoryOfDeadTensors) {
  Graph graph;
  Value x = graph.input("x", {1024});
  for (int i = 0; i < 20; ++i) x = Shift{}(x);
  graph.output("y", x);
  EXPECT_EQ(session_for(graph, CPU).plan().host_bytes, 2 * x.info().bytes());
}

TEST(Session, RunsOnTheCallersThreadPool) {
  struct BackwardsPool final : IThreadPool {
    int threads() const override { return 3; }
    void parallel_for(std::int64_t count, Task task) override {
      tasks += count;
      while (count-- > 0) task(count, static_cast<int>(count % 3));
    }
    std::int64_t tasks = 0;
  };
  const auto pool = std::make_shared<BackwardsPool>();
  Session session{compile(small_network(), GraphContext{{.target = CPU, .thread_pool = pool}})};
  const Tensor x = Random().floats({2, 8, 40, 40});
  EXPECT_LE(relative_error(result_of(session, x), result_on(REFERENCE, small_network(), x)), 1e-4);
  EXPECT_GT(pool->tasks, 0);
}

TEST(Threads, EightSessionsShareOneModelAndOneCopyOfItsWeights) {
  constexpr int kThreads = 8;
  const Graph graph = small_network();
  for (const TargetHint target : fast_targets()) {
    const std::size_t one_copy = session_for(graph, target).plan().weight_bytes;
    const Model model = compile(graph, context_for(target), {.strict = true});
    std::latch start(kThreads);
    std::vector<std::thread> threads(kThreads);
    for (int seed = 0; seed < kThreads; ++seed) {
      threads[seed] = std::thread([&, seed] {
        const Tensor x = Random(seed).floats({1, 8, 24, 24});
        const Tensor expected = result_on(REFERENCE, graph, x);
        start.arrive_and_wait();
        Session session{model};
        for (int run = 0; run < 5; ++run)
          EXPECT_LE(relative_error(result_of(session, x), expected), 1e-4);
      });
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_GT(one_copy, 0U);
    EXPECT_EQ(model.packed_bytes(), one_copy);
  }
}

}  // namespace
}  // namespace weft::test

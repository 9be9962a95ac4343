#include <atomic>
#include <cstdlib>
#include <new>

#include "tests/graph/graph_test.hpp"

namespace {

std::atomic<long> allocations = 0;

void* counted(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace

// The standard library's other forms call these.
void* operator new(std::size_t bytes) { return counted(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}

namespace weft::test {
namespace {

TEST(Allocation, ASteadyStateRunAllocatesNothing) {
  Random random;
  Graph graph;
  Value x = graph.input("x", {{"batch", 1}, 16, 20, 20});
  x = silu(conv2d(x, random.floats({16, 16, 3, 3}), {}, {.padding = {1, 1}}) + x);
  x = conv2d(lrn(x, {.size = 5}), random.floats({16, 1, 3, 3}), {}, {.groups = 16});
  x = concat({max_pool(x, {.window = {2, 2}}), average_pool(x, {.window = {2, 2}})}, 1);
  graph.output("y", softmax(linear(flatten(x), random.floats({10, flatten(x).shape()[1]}))));
  graph.output("features", x * x);

  for (const TargetHint target : fast_targets()) {
    const long before_session = allocations;
    Session session = session_for(graph, target);
    const Tensor one = random.floats({1, 16, 20, 20});
    const Tensor three = channels_last(random.floats({3, 16, 20, 20}));
    std::vector<float> scores(30);
    const auto run_both_plans = [&] {
      session.run({{"x", one}});
      session.run({{"x", three}}, {{"y", scores}});
    };
    run_both_plans();
    const long warm = allocations;
    for (int round = 0; round < 3; ++round) run_both_plans();
    EXPECT_EQ(allocations - warm, 0) << to_string(target);
    EXPECT_GT(warm, before_session);
  }
}

TEST(Allocation, NorDoesARunThatFindsItsPlanBehindASplit) {
  Graph graph;
  const Value x = relu(graph.input("x", {4}));
  graph.output("y", -first_rows(x, graph.input("n", {}, DataType::I32)));
  Session session = session_for(graph, TargetHint::CPU);
  const std::vector<float> four(4);
  const auto run_both_plans = [&] {
    for (const std::int32_t n : {1, 3}) session.run({{"x", four}, {"n", TensorView(&n, Shape{})}});
  };
  run_both_plans();
  const long warm = allocations;
  run_both_plans();
  EXPECT_EQ(allocations - warm, 0);
}

}  // namespace
}  // namespace weft::test

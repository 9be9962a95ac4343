#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

class BandChain : public testing::Test {
 protected:
  Value convolve(const Value& x, std::int64_t filters, std::int64_t size, const Conv& options) {
    return relu(conv2d(x, random.floats({filters, x.shape()[1] / options.groups, size, size}),
                       random.floats({filters}), options));
  }

  Value any_layer(const Value& x) {
    const std::int64_t size = random.pick({3, 3, 5});
    const std::int64_t stride = random.pick({1, 1, 1, 2});
    const Conv window{{stride, stride}, random.shape(4, 0, 3)};
    const std::int64_t channels = x.shape()[1];
    switch (random.integer(0, 4)) {
      case 0: return convolve(x, random.pick({24, 37, 64}), 1, {});
      case 1: return convolve(x, channels, size, {window.stride, window.padding, {}, channels});
      case 2: return convolve(x, 32, size, window);
      case 3: return convolve(x, channels, 3, {{}, {2, 2}, {2, 2}, channels});
      default: return max_pool(x, {.window = {3, 3}, .stride = window.stride, .padding = {1, 1}});
    }
  }

  Random random;
};

// The images outgrow a second-level cache of 2 MiB, on each of two threads.
TEST_F(BandChain, GivesTheBitsOfItsStepsOneByOne) {
  int chained = 0;
  for (int round = 0; round < 6; ++round) {
    Graph graph;
    const Tensor image =
        random.floats({random.integer(1, 2), 3, random.integer(900, 999), random.integer(50, 70)});
    Value x = graph.input_like("x", image.info);
    x = round % 2 == 0 ? convolve(x, 64, 7, {{2, 2}, {3, 3}}) : convolve(x, 24, 1, {});
    for (int layer = 0; layer < 2; ++layer) x = any_layer(x);
    graph.output("y", x);

    const GraphContext context{{.target = TargetHint::CPU, .threads = 1 + round / 3}};
    Session apart{compile(graph, context, {.fuse = false})};
    Session together{compile(graph, context)};
    const Tensor expected = result_of(apart, image);
    const Tensor found = result_of(together, image);
    EXPECT_TRUE(std::ranges::equal(found.elements<float>(), expected.elements<float>()));
    for (const PlanStep& step : together.plan().steps)
      chained += static_cast<int>(std::ranges::count(step.kernel, '>'));
  }
  EXPECT_GE(chained, 5);
}

}  // namespace
}  // namespace weft::test

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

class ConvFusion : public testing::Test {
 protected:
  Value start(const Shape& shape) {
    graph = {};
    image = random.floats(shape);
    return graph.input_like("x", image.info);
  }

  Value convolve(const Value& x, std::int64_t filters, std::int64_t size = 1,
                 const Conv& options = {}) {
    return conv2d(x, random.floats({filters, x.shape()[1] / options.groups, size, size}),
                  random.floats({filters}), options);
  }

  // On every instruction set, against the same graph unfused.
  void check(const Value& y, const std::string& kernel, int count = 1) {
    graph.output("y", y);
    for (const cpu::Isa isa : cpu::available_isas()) {
      const GraphContext context{{.target = TargetHint::CPU, .threads = 3, .isa = isa}};
      Session apart{compile(graph, context, {.fuse = false})};
      Session fused{compile(graph, context)};
      EXPECT_LE(relative_error(result_of(fused, image), result_of(apart, image)), 1e-5);
      const auto has_kernel = [&](const PlanStep& step) { return step.kernel.ends_with(kernel); };
      EXPECT_EQ(std::ranges::count_if(fused.plan().steps, has_kernel), count) << fused.plan();
    }
  }

  Random random;
  Graph graph;
  Tensor image;
};

// The gates go into the weights, the rows, and where products are paired, one pass or several.
TEST_F(ConvFusion, GatesGoIntoTheNextProduct) {
  struct Case {
    std::int64_t channels, filters, side;
  };
  for (const auto [channels, filters, side] :
       {Case{3, 5, 13}, Case{37, 24, 17}, Case{21, 50, 5}, Case{130, 96, 7}, Case{600, 70, 5}}) {
    const Value x = start({1, channels, side, side});
    const Value gates = sigmoid(reduce_mean(x, {2, 3}, {true}));
    check(relu(convolve(side > 7 ? x * gates : gates * x, filters) + convolve(x, filters)),
          "gated");
  }
}

TEST_F(ConvFusion, GatesStayApartFromABatchAndFromWindows) {
  for (const std::int64_t images : {1, 2}) {
    const Value x = start({images, 8, 5, 5});
    check(convolve(x * reduce_mean(x, {2, 3}, {true}), 8, images == 1 ? 3 : 1), "gated", 0);
  }
}

TEST_F(ConvFusion, AShuffleIsStoredByItsConvolution) {
  for (const std::int64_t half : {1, 10, 58, 116}) {
    const Value x = convolve(start({half < 50 ? 2 : 1, 8, 7, 9}), 2 * half);
    const Value kept = slice(x, {{0}, {half}, {1}, {1}});
    const Value other = slice(x, {{half}, {2 * half}, {1}, {1}});
    check(channel_shuffle(concat({kept, silu(convolve(other, half) + other)}, 1), 2), "shuffled");
  }
}

// The last is large enough to run in bands.
TEST_F(ConvFusion, ADepthwiseConvolutionAveragesItsLines) {
  for (const Shape& shape : {Shape{2, 3, 5, 4}, Shape{1, 85, 9, 15}, Shape{1, 40, 300, 70}}) {
    const Value x = convolve(start({shape[0], 2, shape[2], shape[3]}), shape[1]);
    const Value y = silu(convolve(x, shape[1], 3, {{2, 2}, {1, 1}, {}, shape[1]}));
    check(y + reduce_mean(y, {2, 3}, {true}), "averaged");
  }
}

}  // namespace
}  // namespace weft::test

#include "tests/graph/graph_test.hpp"

#include "examples/networks/upscaler.hpp"
#include "tests/copy/copy_test.hpp"

namespace weft::test {
namespace {

TEST(CopyGraph, UndoesEachRearrangementAtAnySize) {
  Graph graph;
  const Value x = graph.input("x", {2, 3, {"height", 4}, {"width", 6}});
  Value y = space_to_batch(pad(x, {.before = {2, 2}, .mode = PadMode::WRAP}), {{2, 2}, {2, 2}});
  y = batch_to_space(y, {{2, 2}, {4, 4}});
  y = depth_to_space(space_to_depth(y, 2, BlockOrder::CRD), 2, BlockOrder::CRD);
  y = slice(slice(y, {.step = {-1}, .axes = {3}}), {.step = {-1}, .axes = {3}});
  graph.output("same", concat({slice(y, {.stop = {1}}), slice(y, {.start = {1}})}, 0));
  graph.output("corner", crop(x, {.start = {1, 2, 0, -1}, .size = {1, 1, 1, 3}, .fill = -5}));
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    for (const Tensor& input : {counting({2, 3, 4, 6}), channels_last(counting({2, 3, 10, 2}))}) {
      session.run({{"x", input}});
      const double first = 5.0 * static_cast<double>(input.info.shape.slice(2, 4).product());
      EXPECT_TRUE(same_bits(session.output("same"), input));
      EXPECT_EQ(to_reals(session.output("corner")), (Reals{-5, first, first + 1}));
    }
  }
}

TEST(CopyGraph, UpscalerInterpolatesASmoothImage) {
  const auto image_of = [](std::int64_t scale) {
    const Shape shape{1, 3, 19 * scale, 23 * scale};
    Reals values;
    for (std::int64_t i = 0; i < shape.product(); ++i) {
      const double x = (static_cast<double>(i % shape[3]) + 0.5) / static_cast<double>(shape[3]);
      const std::int64_t row = i / shape[3];
      const double y = (static_cast<double>(row) + 0.5) / static_cast<double>(shape[2]);
      values.push_back(0.5 + 0.25 * std::cos(4 * std::numbers::pi * x) +
                       0.2 * std::cos(2 * std::numbers::pi * y));
    }
    return tensor_of({DataType::F32, shape}, values);
  };
  Graph graph;
  const Value image = graph.input("image", {1, 3, {"height", 8}, {"width", 8}});
  graph.output("large", examples::upscale(image, examples::lanczos_weights(3), PadMode::SYMMETRIC));
  Session session = session_for(graph, TargetHint::CPU);
  session.run({{"image", image_of(1)}});
  // Repeating each pixel would be off by 0.07.
  EXPECT_LT(relative_error(session.output("large"), image_of(3)), 0.005);
}

}  // namespace
}  // namespace weft::test

#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

TEST(SamplingGraph, ReadsBoxesAndTheirCountOnEveryRun) {
  Graph graph;
  const Value image = tensor_of({F32, {1, 1, 1, 4}}, {10, 20, 30, 40});
  const Value count = graph.input("count", {}, I32);
  const Value regions = graph.input("regions", {{"n", 2}, 5});
  graph.output("crops", crop_resize(image, graph.input("boxes", {{"n", 2}, 4}), {},
                                    {.size = {1, 1}, .outside = -1}, count));
  graph.output("means", roi_align(image, regions, {.size = {1, 1}}, count));
  graph.output("maxima", roi_pool(image, regions, {.size = {1, 1}}, count), count);
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    const auto results = [&](const Reals& boxes, const Reals& corners, double counted) {
      const std::int64_t n = std::ssize(boxes) / 4;
      session.run({{"boxes", tensor_of({F32, {n, 4}}, boxes)},
                   {"regions", tensor_of({F32, {n, 5}}, corners)},
                   {"count", tensor_of({I32, {}}, {counted})}});
      return std::vector{to_reals(session.output("crops")), to_reals(session.output("means")),
                         to_reals(session.output("maxima"))};
    };
    EXPECT_EQ(results({0, 0, 0, 1, 0, 1, 0, 1}, {0, 0, 0, 1, 0, 0, 1, 0, 3, 0}, 2),
              (std::vector<Reals>{{25, 40}, {15, 30}, {20, 40}}));
    EXPECT_EQ(results({0, 0, 0, 0, 0, 1, 0, 1}, {0, 1, 0, 2, 0, 0, 1, 0, 3, 0}, 1),
              (std::vector<Reals>{{10, -1}, {25, 0}, {30}}));
    EXPECT_EQ(results({}, {}, 0), std::vector<Reals>(3));
  }
}

TEST(SamplingGraph, QuantisesAPitchedFrameAlikeOnEveryTarget) {
  Graph graph;
  const CameraFrame frame{{graph.input("y", {36, 50}, U8), graph.input("uv", {18, 25, 2}, U8)},
                          {PixelFormat::NV12, YuvMatrix::BT709}};
  graph.output("image", crop_resize(frame, {.size = {32, 32},
                                            .sampling = CropSampling::HALF_PIXEL,
                                            .letterbox = true,
                                            .outside = 114,
                                            .deviation = {255},
                                            .type = I8,
                                            .quantization = {1 / 255.0F, -128}}));
  Random random;
  const Tensor y = random.bits(TensorInfo{U8, {36, 50}}.with_strides({64, 1}));
  const Tensor uv = random.bits(TensorInfo{U8, {18, 25, 2}}.with_strides({64, 2, 1}));
  const auto result = [&](TargetHint target) {
    Session session = session_for(graph, target);
    session.run({{"y", y}, {"uv", uv}});
    return Tensor::copy_of(session.output("image"));
  };
  const Tensor expected = result(TargetHint::REFERENCE);
  EXPECT_EQ(expected.elements<std::int8_t>().front(), 114 - 128);
  for (const TargetHint target : fast_targets()) EXPECT_TRUE(same_bits(result(target), expected));
  EXPECT_TRUE(fails_with([&] { crop_resize(CameraFrame{frame.planes}, {.size = {2, 2}}); },
                         {"the RGB frame has 2 planes; expected 1"}));
}

}  // namespace
}  // namespace weft::test

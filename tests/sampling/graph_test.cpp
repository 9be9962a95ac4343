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

void expect_resized(const Tensor& x, const Resize& options, const Tensor& expected) {
  Graph graph;
  graph.output("y", resize(graph.input_like("x", x.info), options));
  EXPECT_TRUE(same_bits(result_on(TargetHint::CPU, graph, x), expected));
}

TEST(SamplingGraph, ResizesAnyAxes) {
  const Resize corners{
      .size = {3, 3, 3}, .axes = {4, 0, 2}, .sampling = ResizeSampling::ALIGN_CORNERS};
  const auto slope = [](std::int64_t side, int step) {
    Reals values;
    for (int i = 0; i < side * side * side; ++i) {
      const std::int64_t place = i / (side * side) * 9 + i / side % side * 3 + i % side;
      values.push_back(static_cast<double>(step * place));
    }
    return tensor_of({U8, {side, 1, side, 1, side}, {1, 7}}, values);
  };
  expect_resized(slope(2, 2), corners, slope(3, 1));
  expect_resized(tensor_of({I32, {2}}, {1000, 1003}), {.size = {4}},
                 tensor_of({I32, {4}}, {1000, 1001, 1002, 1003}));
  expect_resized(tensor_of({F32, {2, 2}}, {0, 4, 8, 16}), {.size = {1}, .axes = {0}},
                 tensor_of({F32, {1, 2}}, {4, 10}));
}

TEST(SamplingGraph, PicksNearestPixelsThatFloat32WouldRound) {
  constexpr double kOdd = (1LL << 40) + 1;
  expect_resized(tensor_of({I64, {1, 2}}, {kOdd, -kOdd}),
                 {.size = {4},
                  .interpolation = Interpolation::NEAREST,
                  .sampling = ResizeSampling::REGION,
                  .region = {0, 1.2},
                  .outside = 5},
                 tensor_of({I64, {1, 4}}, {kOdd, kOdd, -kOdd, 5}));
}

TEST(SamplingGraph, ResizesChannelsLastWithoutCopiesAtAnySize) {
  Graph graph;
  graph.output("y",
               -resize(graph.input("x", {1, {"h", 2}, 3, 8}), {.scales = {2, 2}, .axes = {1, 2}}));
  const Tensor x = Random().floats({1, 5, 3, 8});
  const Value planar = resize(transpose(x, {0, 3, 1, 2}), {.scales = {2, 2}});
  const Value expected = -transpose(planar, {0, 2, 3, 1});
  Session session = session_for(graph, TargetHint::CPU);
  EXPECT_EQ(relative_error(result_of(session, x), *expected.constant()), 0);
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COMPUTE), 2);
  EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::COPY), 0);
}

}  // namespace
}  // namespace weft::test

// Whole detectors through a graph, on scenes whose answers are known.
#include "tests/detection/scenes.hpp"
#include "tests/graph/graph_test.hpp"
#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

class DetectorTest : public KernelTest {
 protected:
  Session session_of(Graph& graph, const Detections& found) const {
    graph.output("boxes", found.boxes, found.count);
    graph.output("scores", found.scores, found.count);
    graph.output("classes", found.classes, found.count);
    const GraphContext context =
        on_opencl() ? context_for(TargetHint::OPENCL, GetParam())
                    : GraphContext{{.target = TargetHint::CPU, .isa = cpu_device(GetParam()).isa}};
    return Session{compile(graph, context, {.strict = true})};
  }
};
WEFT_ON_EVERY_TARGET(DetectorTest);

void expect_output(const Session& session, const std::string& name, const Shape& shape,
                   const Reals& expected) {
  EXPECT_LE(relative_error(session.output(name), floats_of(shape, expected)), 1e-6)
      << name << ": " << testing::PrintToString(to_reals(session.output(name)));
}

// A 64 x 128 image. The left half of its features shows class 1, and the right half class 2.
TEST_P(DetectorTest, TwoStages) {
  Graph graph;
  const Dims image = {64, 128};
  const Proposals proposals =
      generate_proposals(graph.input("objectness", {1, 1, 1, 8}),
                         Tensor(TensorInfo{F32, {1, 4, 1, 8}}), floats_of({1, 4}, {0, 8, 32, 40}),
                         {.image = image,
                          .spatial_scale = 1.0F / 16,
                          .pre_nms_top_n = 4,
                          .iou_threshold = 0.3F,
                          .convention = BoxConvention::TORCHVISION});
  const Value regions = flatten(roi_align(graph.input("features", {1, 2, 4, 8}), proposals.rois,
                                          {.size = {1, 1}, .spatial_scale = 1.0F / 16}));
  const Value scores = linear(regions, floats_of({3, 2}, {1, 1, 1, 0, 0, 1}));
  Reals shifts(12 * 2);
  shifts[9 * 2 + 1] = 0.5;  // The dy of class 2, from channel 1.
  const Value boxes =
      box_transform(proposals.rois, linear(regions, floats_of({12, 2}, shifts)), {.image = image});
  Session session = session_of(
      graph, non_max_suppression(boxes, scores, {.score_threshold = 0.1F, .first_class = 1},
                                 {.count = proposals.count}));

  Reals features;
  for (int at = 0; at < 32; ++at) features.push_back(at % 8 < 4 ? 0.25 : 0);
  for (int at = 0; at < 32; ++at) features.push_back(at % 8 < 4 ? 0 : 0.5);
  const Tensor objectness = floats_of({1, 1, 1, 8}, {9, 8, 0, 0, 6, 7, 0, 0});
  session.run({{"objectness", objectness}, {"features", floats_of({1, 2, 4, 8}, features)}});
  expect_output(session, "boxes", {2, 4}, {80, 16, 112, 48, 0, 8, 32, 40});
  expect_output(session, "scores", {2}, {0.5, 0.25});
  expect_output(session, "classes", {2}, {2, 1});

  session.run({{"objectness", objectness}, {"features", Tensor(TensorInfo{F32, {1, 2, 4, 8}})}});
  EXPECT_EQ(session.output("boxes").info.shape, (Shape{0, 4}));
}

// Four cells in a row, with a prior each. Cells 0 and 1 see one object, and cell 3 another.
TEST_P(DetectorTest, OneStage) {
  for (const bool regular : {false, true}) {
    Graph graph;
    const Value score_map = graph.input("score_map", {1, 3, 1, 4});
    const Value delta_map = graph.input("delta_map", {1, 4, 1, 4});
    const auto by_anchor = [](const Value& map) {
      return reshape(transpose(map, {0, 2, 3, 1}), {1, 4, map.shape()[1]});
    };
    const Value anchors = prior_boxes(score_map, {.image = {32, 128}, .min_sizes = {16}});
    Session session =
        session_of(graph, ssd_postprocess(by_anchor(delta_map), by_anchor(score_map), anchors,
                                          {.score_threshold = 0.3F, .regular = regular}));

    Reals deltas(16);
    deltas[1] = -20;  // Two widths to the left.
    session.run(
        {{"score_map", floats_of({1, 3, 1, 4}, {0, 0, 1, 0, 0.75, 0.5, 0, 0, 0, 0, 0, 0.875})},
         {"delta_map", floats_of({1, 4, 1, 4}, deltas)}});
    expect_output(session, "boxes", {2, 4},
                  {13 / 16.0, 0.25, 15 / 16.0, 0.75, 1 / 16.0, 0.25, 3 / 16.0, 0.75});
    expect_output(session, "scores", {2}, {0.875, 0.75});
    expect_output(session, "classes", {2}, {1, 0});
  }
}

// As YOLO does it: each box competes with its best class.
TEST_P(DetectorTest, BestClassesBecomeLabels) {
  Graph graph;
  const Ranked best = top_k(graph.input("all_scores", {3, 2}), {.k = 1});
  const Tensor boxes = floats_of({3, 4}, {0, 0, 9, 9, 0, 0, 9, 8, 0, 0, 8, 9});
  Session session =
      session_of(graph, non_max_suppression(boxes, best.values, {}, {.labels = best.indices}));
  session.run({{"all_scores", floats_of({3, 2}, {1, 2, 4, 0, 0, 3})}});
  expect_output(session, "boxes", {2, 4}, {0, 0, 9, 8, 0, 0, 8, 9});
  expect_output(session, "classes", {2}, {0, 1});
}

}  // namespace
}  // namespace weft::test

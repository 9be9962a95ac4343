// The head of Faster R-CNN with seeded weights, from a backbone's features to labelled boxes, on
// each available target. Nothing leaves the graph on the way.
#include <cmath>
#include <iomanip>
#include <iostream>

#include "support/driver.hpp"
#include "support/layers.hpp"

namespace {

using namespace weft;
using namespace examples;

constexpr std::int64_t kHeight = 480;
constexpr std::int64_t kWidth = 640;
constexpr std::int64_t kStride = 16;
constexpr std::int64_t kChannels = 64;
constexpr std::int64_t kClasses = 21;  // The first is the background.

// Three sizes in three shapes, around the first cell.
Tensor cell_anchors() {
  std::vector<float> corners;
  for (const float side : {64.0F, 128.0F, 256.0F}) {
    for (const float ratio : {0.5F, 1.0F, 2.0F}) {
      const float x = side * std::sqrt(ratio) / 2;
      const float y = x / ratio;
      corners.insert(corners.end(), {-x, -y, x, y});
    }
  }
  return {{9, 4}, corners};
}

Proposals propose_regions(const Value& features, Layers& layers) {
  const Value hidden = relu(layers.conv(features, "rpn.conv", {kChannels, 3, 1, 1}));
  const Value objectness = layers.conv(hidden, "rpn.objectness", {9, 1});
  const Value deltas = layers.conv(hidden, "rpn.deltas", {9 * 4, 1});
  return generate_proposals(objectness, deltas, cell_anchors(),
                            {.image = {kHeight, kWidth},
                             .spatial_scale = 1.0F / kStride,
                             .post_nms_top_n = 100,
                             .convention = BoxConvention::TORCHVISION});
}

Detections detect(const Value& features, Layers& layers) {
  const Proposals proposals = propose_regions(features, layers);
  Value x = roi_align(features, proposals.rois,
                      {.size = {7, 7}, .spatial_scale = 1.0F / kStride, .sampling_ratio = 2});
  x = relu(layers.linear(flatten(x), "fc6", 256));
  x = relu(layers.linear(x, "fc7", 256));
  const Value scores = softmax(layers.linear(x, "classes", kClasses));
  const Value boxes = box_transform(proposals.rois, layers.linear(x, "deltas", kClasses * 4),
                                    {.weights = {10, 10, 5, 5}, .image = {kHeight, kWidth}});
  return non_max_suppression(boxes, scores,
                             {.score_threshold = 0.05F, .max_detections = 10, .first_class = 1},
                             {.count = proposals.count});
}

void print_detections(const Session& session) {
  const auto boxes = session.output("boxes").elements<const float>();
  const auto scores = session.output("scores").elements<const float>();
  const auto classes = session.output("classes").elements<const std::int32_t>();
  std::cout << "class  score     x1     y1     x2     y2\n" << std::fixed;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    std::cout << std::setw(5) << classes[row] << std::setprecision(3) << std::setw(7) << scores[row]
              << std::setprecision(1);
    for (const float corner : boxes.subspan(4 * row, 4)) std::cout << std::setw(7) << corner;
    std::cout << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    if (!arguments.empty()) throw Error("usage: detection_head");
    const Tensor features = seeded_tensor({1, kChannels, kHeight / kStride, kWidth / kStride}, 0);
    Graph graph;
    Layers layers;
    const Detections found = detect(graph.input_like("features", features.info), layers);
    graph.output("boxes", found.boxes, found.count);
    graph.output("scores", found.scores, found.count);
    graph.output("classes", found.classes, found.count);

    compare_targets(graph, {{"features", features}},
                    reference_output(graph, {{"features", features}}));
    Session session{compile(graph, GraphContext{})};
    session.run({{"features", features}});
    print_detections(session);
  });
}

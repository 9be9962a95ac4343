// The head of Faster R-CNN with seeded weights, from a backbone's features to labelled boxes, on
// each available target. Nothing leaves the graph on the way.
#include <iomanip>
#include <iostream>

#include "networks/rcnn_head.hpp"
#include "support/driver.hpp"

namespace {

using namespace weft;
using namespace examples;
using namespace examples::rcnn;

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

// AlexNet with seeded weights, on each available target.
#include "networks/alexnet.hpp"

#include "support/driver.hpp"

int main(int argc, char** argv) {
  using namespace examples;
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    if (!arguments.empty()) throw weft::Error("usage: alexnet");
    weft::Graph graph;
    Layers layers;
    graph.output("scores", softmax(alexnet(graph.input("image", {1, 3, 227, 227}), layers)));

    const weft::Tensor image = seeded_tensor({1, 3, 227, 227}, 0);
    compare_targets(graph, {{"image", image}}, reference_output(graph, {{"image", image}}));
  });
}

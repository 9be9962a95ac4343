// ResNet-18 or ResNet-50 on each available target: with seeded weights against the reference, or
// with trained weights against logits that another engine computed for the same input.
#include "networks/resnet.hpp"

#include "support/driver.hpp"

int main(int argc, char** argv) {
  using namespace examples;
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const bool trained = arguments.size() == 4;
    if ((arguments.size() != 1 && !trained) || (arguments[0] != "18" && arguments[0] != "50")) {
      throw weft::Error("usage: resnet 18|50 [WEIGHTS.safetensors INPUT.npy LOGITS.npy]");
    }
    Layers layers = trained ? Layers(weft::load_safetensors(arguments[1])) : Layers();
    const weft::Tensor image =
        trained ? weft::load_npy(arguments[2]) : seeded_tensor({1, 3, 224, 224}, 0);

    weft::Graph graph;
    ResNet resnet(std::stoi(arguments[0]), layers);
    graph.output("logits", resnet(graph.input_like("image", image.info)));

    if (trained) {
      compare_targets(graph, {{"image", image}}, weft::load_npy(arguments[3]), arguments[3]);
    } else {
      compare_targets(graph, {{"image", image}}, reference_output(graph, {{"image", image}}));
    }
  });
}

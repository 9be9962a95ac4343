// Enlarges a JPEG or PNG file, with trained weights or with an interpolating filter bank.
#include <iostream>

#include "graph/command/images/image_file.hpp"
#include "networks/upscaler.hpp"
#include "support/driver.hpp"

int main(int argc, char** argv) {
  using namespace examples;
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const std::string choice = arguments.size() == 3 ? arguments[2] : "2";
    const bool trained = choice.ends_with(".safetensors");
    const bool is_scale = choice.size() == 1 && choice >= "2" && choice <= "8";
    if (arguments.size() < 2 || arguments.size() > 3 || !(trained || is_scale)) {
      throw weft::Error("usage: super_resolution IMAGE OUTPUT.png [2..8 | WEIGHTS.safetensors]");
    }
    const weft::Tensor image = weft::images::read_image(arguments[0]);

    // Training pads with zeros; an interpolator would darken the borders with those.
    weft::Graph graph;
    const weft::Value x = graph.input("image", {1, 3, {"height", 16}, {"width", 16}});
    graph.output("enlarged",
                 trained ? upscale(x, weft::load_safetensors(choice), weft::PadMode::CONSTANT)
                         : upscale(x, lanczos_weights(std::stoi(choice)), weft::PadMode::EDGE));

    weft::Session session{weft::compile(graph)};
    const double milliseconds = median_milliseconds(session, {{"image", image}});
    const weft::TensorView enlarged = session.output("enlarged");
    weft::images::write_png(arguments[1], enlarged);
    std::cout << session.plan() << '\n'
              << to_string(image.info) << " to " << to_string(enlarged.info) << " in "
              << milliseconds << " ms\n";
  });
}

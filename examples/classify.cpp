// Names what a photo shows, with a ResNet-18 that was trained on ImageNet.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>

#include "graph/command/images/image_file.hpp"
#include "networks/resnet.hpp"
#include "support/driver.hpp"

namespace {

using namespace examples;
using namespace weft;

// As the network was evaluated: the middle 95% of the shorter side, at 224 x 224, normalised.
Value prepare(const Value& photo) {
  const Value small = resize(photo, {.size = {236, 236},
                                     .interpolation = Interpolation::BICUBIC,
                                     .aspect = AspectPolicy::COVER,
                                     .antialias = true,
                                     .exclude_outside = true,
                                     .cubic_a = -0.5F});
  const Shape shape = small.shape();
  const Value square = crop(small, {{(shape[2] - 224) / 2, (shape[3] - 224) / 2}, {224, 224}});
  const Tensor mean({3, 1, 1}, std::vector{0.485F, 0.456F, 0.406F});
  const Tensor deviation({3, 1, 1}, std::vector{0.229F, 0.224F, 0.225F});
  return (clamp(square, 0, 1) - mean) / deviation;
}

// The "id2label" table of a Hugging Face configuration.
nlohmann::json read_names(const std::string& path) {
  const auto configuration = nlohmann::json::parse(std::ifstream(path), nullptr, false);
  if (!configuration.contains("id2label")) throw Error(path + " is no JSON file with \"id2label\"");
  return configuration["id2label"];
}

void print_top_five(std::span<const float> scores, const nlohmann::json& names) {
  std::vector<int> classes(scores.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::sort(classes, std::greater{}, [&](int index) { return scores[index]; });
  for (const int index : std::span(classes).first(5)) {
    const std::string number = std::to_string(index);
    std::printf("%5.1f%%  %s\n", 100 * scores[index],
                names.value(number, "class " + number).c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    if (arguments.size() != 2 && arguments.size() != 3) {
      throw Error("usage: classify PHOTO WEIGHTS.safetensors [NAMES.json]");
    }
    const Tensor photo = images::read_image(arguments[0]);
    Layers layers(load_safetensors(arguments[1]));
    const nlohmann::json names =
        arguments.size() == 3 ? read_names(arguments[2]) : nlohmann::json::object();

    Graph graph;
    graph.output("scores",
                 softmax(ResNet(18, layers)(prepare(graph.input_like("photo", photo.info)))));

    Session session{compile(graph)};
    session.run({{"photo", photo}});
    print_top_five(session.output("scores").elements<const float>(), names);
  });
}

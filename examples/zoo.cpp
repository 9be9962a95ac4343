// The families that Compute Library ships, with seeded weights, on each available target.
#include <map>

#include "networks/googlenet.hpp"
#include "networks/lenet.hpp"
#include "networks/mobilenet.hpp"
#include "networks/resnext.hpp"
#include "networks/shufflenet.hpp"
#include "networks/squeezenet.hpp"
#include "networks/ssd.hpp"
#include "networks/vgg.hpp"
#include "networks/yolo.hpp"
#include "support/driver.hpp"

namespace {

using namespace examples;

struct Network {
  std::function<weft::Value(const weft::Value&, Layers&)> build;
  weft::Shape input = {1, 3, 224, 224};
};

Network network_named(const std::string& name) {
  const std::map<std::string, Network> networks{
      {"googlenet", {googlenet}},
      {"lenet", {lenet, {1, 1, 28, 28}}},
      {"mobilenet_v1", {mobilenet_v1}},
      {"mobilenet_v2", {mobilenet_v2}},
      {"resnext50", {resnext50}},
      {"shufflenet", {shufflenet}},
      {"squeezenet", {squeezenet}},
      {"ssd", {ssd, {1, 3, 300, 300}}},
      {"tiny_yolo", {tiny_yolo, {1, 3, 416, 416}}},
      {"vgg16", {vgg16}},
  };
  if (networks.contains(name)) return networks.at(name);
  std::string usage = "usage: zoo NETWORK, one of";
  for (const auto& [known, network] : networks) usage += " " + known;
  throw weft::Error(usage);
}

}  // namespace

int main(int argc, char** argv) {
  return run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const Network network = network_named(arguments.size() == 1 ? arguments[0] : "");
    const weft::Tensor image = seeded_tensor(network.input, 0);
    weft::Graph graph;
    Layers layers;
    graph.output("result", network.build(graph.input_like("image", image.info), layers));
    compare_targets(graph, {{"image", image}}, reference_output(graph, {{"image", image}}));
  });
}

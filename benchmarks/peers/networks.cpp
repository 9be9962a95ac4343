#include "benchmarks/peers/builders.hpp"
#include "networks/resnet.hpp"

namespace weft::peers {

Builders builders() {
  return {{"resnet", [](const Inputs& in, const Attributes& attributes) -> Outputs {
             examples::Layers layers(load_safetensors(attributes.text("weights")));
             return {
                 examples::ResNet(static_cast<int>(attributes.integer("depth")), layers)(in[0])};
           }}};
}

}  // namespace weft::peers

#include <algorithm>

#include <weft/import.hpp>

#include "benchmarks/peers/builders.hpp"
#include "benchmarks/support/ceilings.hpp"
#include "networks/resnet.hpp"

namespace weft::peers {

Builders builders() {
  return {
      {"resnet",
       [](const Inputs& in, const Attributes& attributes) -> Outputs {
         examples::Layers layers(load_safetensors(attributes.text("weights")));
         return {examples::ResNet(static_cast<int>(attributes.integer("depth")), layers)(in[0])};
       }},
      {"file", [](const Inputs& in, const Attributes& attributes) -> Outputs {
         return {load_model(attributes.text("path"))(in)[0]};
       }}};
}

// The best of a few samples.
extern "C" [[gnu::visibility("default")]] double peer_ceiling(int bound, double bytes,
                                                              int threads) {
  const auto pool = make_thread_pool(threads);
  const bench::Ceiling ceiling = bench::cpu_ceiling(static_cast<bench::Bound>(bound), bytes, *pool);
  return std::max({ceiling(), ceiling(), ceiling(), ceiling()});
}

}  // namespace weft::peers

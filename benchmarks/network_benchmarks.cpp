// Times the example networks, host to host, as NAME/cpu (one thread), NAME/cpu_all and NAME/opencl.
// The rate counts a direct convolution's operations, so Winograd can pass 100% of the FMA peak.
// --profile prints each step's time as well.
#include <iostream>

#include "benchmarks/support/report.hpp"
#include "compute/message.hpp"
#include "networks/alexnet.hpp"
#include "networks/resnet.hpp"
#include "support/driver.hpp"

namespace weft::bench {
namespace {

using examples::Layers;

struct Network {
  std::string name;
  Shape input;
  std::function<Value(const Value&, Layers&)> build;
};

std::vector<Network> networks() {
  const auto resnet = [](int depth) {
    return [depth](const Value& x, Layers& layers) { return examples::ResNet(depth, layers)(x); };
  };
  return {{"alexnet", {1, 3, 227, 227}, examples::alexnet},
          {"resnet18", {1, 3, 224, 224}, resnet(18)},
          {"resnet50", {1, 3, 224, 224}, resnet(50)},
          {"batch32_resnet50", {32, 3, 224, 224}, resnet(50)}};
}

// A second opinion that is quick enough for whole networks: no fusion, and plain products.
Tensor plain_result(const Network& network, const Tensor& image) {
  Graph graph;
  Layers layers;
  graph.hints() = {TargetHint::CPU, ConvolutionMethod::GEMM};
  graph.output("logits", network.build(graph.input_like("image", image.info), layers));
  Session session{compile(graph, GraphContext{}, {.fuse = false})};
  session.run({{"image", image}});
  return Tensor::copy_of(session.output("logits"));
}

void time_network(benchmark::State& state, const Network& network, const ContextOptions& options,
                  bool profile) {
  Graph graph;
  Layers layers;
  const Tensor image = examples::seeded_tensor(network.input, 0);
  graph.output("logits", network.build(graph.input_like("image", image.info), layers));
  const GraphContext context(options);
  Session session{compile(graph, context, {.strict = true})};
  const auto run = [&] { session.run({{"image", image}}); };
  run();
  const double error = relative_error(session.output("logits"), plain_result(network, image));
  require(error <= 1e-4, "the logits are off by {}", error);

  double operations = 0;
  for (const PlanStep& step : session.plan().steps) operations += step.operations;
  const opencl::Device* device =
      options.target == TargetHint::OPENCL ? context.opencl_device() : nullptr;
  const auto queue = device ? device->make_queue(true) : nullptr;
  report(state, run, nullptr, Bound::ARITHMETIC, operations,
         device ? opencl_ceiling(Bound::ARITHMETIC, 0, *device, *queue)
                : cpu_ceiling(Bound::ARITHMETIC, 0, context.thread_pool()));
  state.SetLabel(examples::target_name(context));
  if (profile) std::cout << session.profile({{"image", image}});
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  using namespace weft;
  benchmark::Initialize(&argc, argv);
  const bool profile = argc == 2 && std::string_view(argv[1]) == "--profile";
  if (!profile && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;

  for (const bench::Network& network : bench::networks()) {
    const auto add = [&](const char* suffix, const ContextOptions& options) {
      bench::add_benchmark(network.name + suffix,
                           [=](auto& state) { time_network(state, network, options, profile); });
    };
    add("/cpu", {.target = TargetHint::CPU, .threads = 1});
    add("/cpu_all", {.target = TargetHint::CPU});
    if (WEFT_HAS_OPENCL) add("/opencl", {.target = TargetHint::OPENCL});
  }
  benchmark::RunSpecifiedBenchmarks();
}

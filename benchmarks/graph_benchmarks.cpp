// What the graph itself costs: a run's overhead over its function, and compiling long chains.
#include <benchmark/benchmark.h>

#include <weft/operators/elementwise.hpp>
#include <weft/weft.hpp>

namespace weft::bench {
namespace {

const TensorInfo kTiny{DataType::F32, {16}};

void relu_as_function(benchmark::State& state) {
  const Tensor x(kTiny);
  const Tensor y(kTiny);
  const auto function = cpu::make_function(Elementwise::of(ElementOp::RELU), {{kTiny}, {kTiny}});
  const Tensor scratch({DataType::U8, {static_cast<std::int64_t>(function->scratch_bytes(1))}});
  const Buffer inputs[] = {{x.data}};
  const Buffer outputs[] = {{y.data}};
  for ([[maybe_unused]] const auto iteration : state)
    function->run({inputs, outputs, {scratch.data}});
}
BENCHMARK(relu_as_function);

void relu_as_graph(benchmark::State& state) {
  const Tensor x(kTiny);
  const Tensor y(kTiny);
  Graph graph;
  graph.output("y", relu(graph.input_like("x", kTiny)));
  Session session{compile(graph)};
  for ([[maybe_unused]] const auto iteration : state) session.run({{"x", x}}, {{"y", y}});
}
BENCHMARK(relu_as_graph);

// From the first node to a session that is ready. Softmax keeps the chain from fusing away.
void chain_to_ready(benchmark::State& state) {
  const GraphContext context{{.target = TargetHint::CPU}};
  for ([[maybe_unused]] const auto iteration : state) {
    Graph graph;
    Value x = graph.input_like("x", kTiny);
    for (std::int64_t i = 0; i < state.range(0); ++i) x = i % 3 == 0 ? softmax(x) : x + 1.0F;
    graph.output("y", x);
    const Session session{compile(graph, context)};
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  state.SetComplexityN(state.range(0));
}
BENCHMARK(chain_to_ready)
    ->Arg(1'000)
    ->Arg(10'000)
    ->Arg(100'000)
    ->Arg(400'000)
    ->Unit(benchmark::kMillisecond)
    ->Complexity();

}  // namespace
}  // namespace weft::bench

BENCHMARK_MAIN();

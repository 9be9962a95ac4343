// Times saving a model as ONNX and loading it back: file_benchmarks MODEL OUTPUT [OPTION...]
#include <benchmark/benchmark.h>

#include <iostream>

#include <weft/import.hpp>
#include <weft/save.hpp>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) {
    std::cerr << "usage: file_benchmarks MODEL OUTPUT\n";
    return 2;
  }
  const weft::Graph graph = weft::load_model(argv[1]).graph();
  const std::string path = argv[2];
  weft::save_model(path, graph);
  const auto add = [](const char* name, const std::function<void()>& action) {
    const auto repeat = [action](benchmark::State& state) {
      while (state.KeepRunning()) action();
    };
    benchmark::RegisterBenchmark(name, repeat)->UseRealTime()->Unit(benchmark::kMillisecond);
  };
  add("save", [&] { weft::save_model(path, graph); });
  add("load", [&] { weft::load_model(path).graph(); });
  benchmark::RunSpecifiedBenchmarks();
}

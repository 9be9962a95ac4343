#pragma once

#include <cstring>

#include <weft/save.hpp>

#include "tests/graph/graph_test.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {

inline const GraphContext& cpu_context() {
  static const GraphContext context{{.target = TargetHint::CPU, .threads = 1}};
  return context;
}

// The fuzzers' seeds.
inline void keep_if_asked(const std::string& path) {
  static int count = 0;
  const char* folder = std::getenv("WEFT_TEST_KEEP_MODELS");
  if (folder == nullptr) return;
  std::filesystem::copy_file(path, folder + ("/saved-" + std::to_string(++count)),
                             std::filesystem::copy_options::overwrite_existing);
}

// The mapping outlives the file.
inline Graph reloaded(const Graph& graph) {
  const ScratchFolder folder;
  save_model(folder / "model.onnx", graph);
  keep_if_asked(folder / "model.onnx");
  return load_model(folder / "model.onnx").graph();
}

inline std::string bytes_of(const TensorView& view) {
  const Tensor dense = Tensor::copy_of(view);
  return {static_cast<const char*>(dense.data), dense.info.bytes()};
}

// Both graphs have the same ports, and give the same bits.
inline void expect_identical(const Graph& graph, const Graph& other, Bindings inputs) {
  const Model models[] = {compile(graph, cpu_context()), compile(other, cpu_context())};
  for (const auto ports : {&Model::inputs, &Model::outputs}) {
    EXPECT_TRUE(std::ranges::equal(
        (models[0].*ports)(), (models[1].*ports)(), [](const Port& a, const Port& b) {
          return a.name == b.name && a.info == b.info && a.dimensions == b.dimensions;
        }));
  }
  Session expected{models[0]};
  Session found{models[1]};
  expected.run(inputs);
  found.run(inputs);
  for (const Port& output : models[0].outputs()) {
    EXPECT_EQ(found.output(output.name).info, expected.output(output.name).info) << output.name;
    EXPECT_TRUE(bytes_of(found.output(output.name)) == bytes_of(expected.output(output.name)))
        << output.name;
  }
}

}  // namespace weft::test

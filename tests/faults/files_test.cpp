// What needs the importers: model files, weights and the C API.
#include <nnfw.h>

#include <weft/save.hpp>

#include "tests/faults/comma_locale.hpp"
#include "tests/faults/hostile_names.hpp"
#include "tests/faults/networks.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

constexpr long kTrials = 40;

class Files : public testing::Test {
 protected:
  Files() { save_model(path, classifier()); }

  ScratchFolder folder;
  std::string path = folder / "model.onnx";
  Tensor x = Random().floats({1, 16, 8, 8});
};

TEST_F(Files, MemoryMayRunOutWhileAModelIsSavedAndLoaded) {
  const Graph original = classifier();
  const Tensor expected = result_on_cpu(load_model(path).graph(), x);
  const auto scenario = [&] {
    attempt([&] { save_model(path, original); });
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
    const ImportedModel model = attempt([&] { return load_model(path); });
    const Graph graph = attempt([&] { return model.graph(); });
    EXPECT_EQ(relative_error(result_on_cpu(graph, x), expected), 0);
  };
  sweep(heap, kTrials, scenario);
  sweep(mappings, kTrials, scenario);
}

TEST_F(Files, MemoryMayRunOutWhileWeightsAreLoaded) {
  const std::string header =
      R"({"__metadata__": {"a": "b"}, "w": {"dtype": "U8", "shape": [2, 1], "data_offsets": [0, 2]}})";
  const std::string size = std::string(1, static_cast<char>(header.size())) + std::string(7, '\0');
  const std::string weights = folder.write("w.safetensors", size + header + "\x07\x09");
  const std::string array = folder / "x.npy";
  sweep(heap, 10 * kTrials, [&] {
    EXPECT_EQ(to_reals(attempt([&] { return load_safetensors(weights); })["w"]), (Reals{7, 9}));
    attempt([&] { save_npy(array, x); });
    EXPECT_EQ(relative_error(attempt([&] { return load_npy(array); }), x), 0);
  });
}

TEST_F(Files, TheCApiReportsALackOfMemoryAndCarriesOn) {
  std::filesystem::create_directory(folder / "metadata");
  folder.write("metadata/MANIFEST", R"({"major-version": "1", "models": ["model.onnx"]})");
  const std::string package = folder / "";
  const Tensor expected = result_on_cpu(load_model(path).graph(), x);
  const auto succeed = [](const auto& call) {
    const NNFW_STATUS status = attempt([&] {
      const NNFW_STATUS given = call();
      if (given == NNFW_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
      return given;
    });
    EXPECT_EQ(status, NNFW_STATUS_NO_ERROR);
  };
  const auto scenario = [&] {
    constexpr NNFW_TYPE kFloat = NNFW_TYPE_TENSOR_FLOAT32;
    const Tensor y(expected.info);
    nnfw_session* session = nullptr;
    succeed([&] { return nnfw_create_session(&session); });
    succeed([&] { return nnfw_load_model_from_file(session, package.c_str()); });
    succeed([&] { return nnfw_set_available_backends(session, "an unknown backend;cpu"); });
    succeed([&] { return nnfw_prepare(session); });
    succeed([&] { return nnfw_set_input(session, 0, kFloat, x.data, x.info.bytes()); });
    succeed([&] { return nnfw_set_output(session, 0, kFloat, y.data, y.info.bytes()); });
    succeed([&] {
      const NNFW_STATUS started = nnfw_run_async(session);
      return started == NNFW_STATUS_NO_ERROR ? nnfw_await(session) : started;
    });
    succeed([&] { return nnfw_close_session(session); });
    EXPECT_LT(relative_error(y, expected), 1e-6);
  };
  sweep(heap, kTrials, scenario);
  sweep(mappings, kTrials, scenario);
}

TEST(SavedNames, ComeBackFromASavedFile) {
  Random random(3);
  const ScratchFolder folder;
  for (int round = 0; round < 25; ++round) {
    const std::string name = hostile_name(random);
    SCOPED_TRACE(testing::PrintToString(name));
    save_model(folder / "model.onnx", all_called(name));
    const Model model = compile(load_model(folder / "model.onnx").graph(), on_cpu(1));
    EXPECT_EQ(model.inputs()[0].name, name);
    EXPECT_EQ(model.inputs()[0].dimensions[0], name);
    EXPECT_EQ(model.outputs()[0].name, name);
    EXPECT_EQ(Session(model).plan().steps[1].nodes[0], name);
  }
}

TEST_F(Files, ADecimalCommaChangesNeitherSavingNorLoading) {
  const auto contents = [&] { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); };
  const std::string usual = contents();
  const Tensor expected = result_on_cpu(load_model(path).graph(), x);
  const CommaLocale locale;
  ASSERT_TRUE(CommaLocale::is_in_force());
  save_model(path, classifier());
  EXPECT_TRUE(contents() == usual);
  EXPECT_EQ(relative_error(result_on_cpu(load_model(path).graph(), x), expected), 0);
}

}  // namespace
}  // namespace weft::test

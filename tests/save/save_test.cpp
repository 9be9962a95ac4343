#include <sys/resource.h>

#include <csignal>

#include "graph/graph_state.hpp"
#include "tests/graph/random_graph.hpp"
#include "tests/save/round_trip.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using Values = std::vector<Value>;

Graph small_network(const std::vector<Dimension>& shape = {1, 3, 8, 8}) {
  Random random;
  Graph graph;
  Value x = conv2d(graph.input("x", shape), random.floats({64, 3, 3, 3}), random.floats({64}));
  x = flatten(global_average_pool(relu(x)));
  graph.output("y", reshape(linear(x, transpose(random.floats({64, 10}))), {-1, 2, 5}));
  return graph;
}

testing::AssertionResult is_refused(const Graph& graph,
                                    std::initializer_list<std::string> phrases) {
  return fails_with([&] { reloaded(graph); }, phrases);
}

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Saving, RandomGraphsKeepTheirResultsAndTargets) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const RandomGraph random(seed, {TargetHint::CPU, TargetHint::CPU, TargetHint::REFERENCE});
    const Graph loaded = reloaded(random.graph);
    const Tensor x = Random(seed).floats(RandomGraph::shape());
    expect_identical(random.graph, loaded, {{"x", x}});
    EXPECT_EQ(to_string(Session(compile(loaded, cpu_context())).plan()),
              to_string(Session(compile(random.graph, cpu_context())).plan()));
  }
}

TEST(Saving, KeepsPortsOfAnyNameAndKind) {
  Random random;
  const Tensor x = random.floats({3, 4});
  const Tensor codes =
      random.tensor({DataType::U8, {2, 3}, {{0.1F, 1e-20F, 3}, {0, 7, 255}, 1}}, 0, 255);
  Graph graph;
  const Value first = graph.input("x", {{"rows \xff%", 3}, 4});
  const Value second = graph.input_like("", codes.info);
  graph.input_like("unused", {DataType::BOOL, {}});
  const Value y = relu(first);
  const Positions positions = non_zero(y);
  graph.output("where", positions.indices, positions.count);
  graph.output("x", y);
  graph.output("\xc3(\n%", y);
  graph.output("größe", first);
  graph.output("codes", second);
  graph.output("constant", codes);
  graph.output("count", positions.count);
  const Tensor flag(TensorInfo{DataType::BOOL, {}});
  const Graph loaded = reloaded(graph);
  expect_identical(graph, loaded, {{"x", x}, {"", codes}, {"unused", flag}});
  expect_identical(graph, loaded, {{"x", random.floats({7, 4})}, {"", codes}, {"unused", flag}});
}

TEST(Saving, KeepsNamesAndHints) {
  Graph graph;
  graph.hints() = {TargetHint::OPENCL, ConvolutionMethod::WINOGRAD, Precision::F16};
  Value x = relu(graph.input("x", {4})).named("twin");
  graph.hints() = {};
  x = exp(x).named("twin").on(TargetHint::REFERENCE);
  x = add_layer(
      {[](const Values& in) { return Values{abs(in[0])}; }, std::string("\0\xfe", 2), "mine"},
      {x})[0];
  graph.output("y", sin(x).named(""));
  graph.place_operator("sin", TargetHint::CPU);

  const ScratchFolder folder;
  save_model(folder / "m", graph);
  const Graph loaded = load_model(folder / "m").graph({}, {.precision = Precision::BF16});
  const LargeVector<NodeRecord>& before = GraphState::of(graph).network.nodes;
  const LargeVector<NodeRecord>& after = GraphState::of(loaded).network.nodes;
  ASSERT_EQ(after.size(), 4U);
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(after[i].names, before[i].names);
    EXPECT_EQ(after[i].own_target, before[i].own_target);
    EXPECT_EQ(after[i].hints.target, i == 3 ? TargetHint::CPU : before[i].hints.target);
    EXPECT_EQ(after[i].hints.convolution, before[i].hints.convolution);
    EXPECT_EQ(after[i].hints.precision, before[i].hints.precision);
  }
  EXPECT_TRUE(loaded.has_operator("mine"));
}

TEST(Saving, OpenDimensionsStayOpenThroughAnImport) {
  const Graph graph = small_network({{"n", 2}, 3, {"side", 8}, {"side", 8}});
  expect_identical(graph, reloaded(reloaded(graph)), {{"x", Random().floats({3, 3, 5, 5})}});
}

TEST(Saving, AFileForOneShapeTakesAnyBatchButNoOtherSize) {
  const auto halves = [](const Values& in) {
    return Values{slice(in[0], {{}, {in[0].shape()[1] / 2}, {}, {1}})};
  };
  Graph graph;
  graph.output("y", add_layer({halves}, {graph.input("x", {1, 4})})[0]);
  const ScratchFolder folder;
  save_model(folder / "m", graph);
  const ImportedModel model = load_model(folder / "m");
  EXPECT_TRUE(fails_with([&] { model.graph({{{"x", {1, 6}}}}); }, {"[1, 6]", "made for [1, 4]"}));

  const Graph batched = model.graph({{{"x", {2, 4}}}});
  Session session{compile(reloaded(batched), cpu_context())};
  EXPECT_EQ(
      to_reals(result_of(session, Tensor({2, 4}, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}))),
      (Reals{1, 2, 5, 6}));
}

TEST(Saving, RefusesWhatNoFileCanHold) {
  const auto graph_of = [](const Dimension& rows, const std::function<Value(const Value&)>& node) {
    Graph graph;
    graph.output("y", node(graph.input("x", {rows, 4})).named("it"));
    return graph;
  };
  EXPECT_TRUE(is_refused(Graph(), {"no output"}));
  EXPECT_TRUE(is_refused(graph_of(2, Shift{}), {"node \"it\" (shift)", "own operators"}));
  EXPECT_TRUE(is_refused(graph_of({"n", 2}, [](const Value& x) { return channel_shuffle(x, 2); }),
                         {"node \"it\" (channel_shuffle)", "fixed shapes"}));
  EXPECT_TRUE(
      is_refused(graph_of(2, [](const Value& x) { return first_rows(x, non_zero(x).count); }),
                 {"node \"it\"", "only a run finds"}));
  EXPECT_TRUE(is_refused(graph_of(2,
                                  [](const Value& x) {
                                    return gather(expand(1.0F, {1 << 15, 1 << 14}),
                                                  cast(x, DataType::I32));
                                  }),
                         {"2 GiB at most"}));
}

TEST(Saving, ACountedOutputIsCutWhenTheModelIsUsedInCode) {
  const ScratchFolder folder;
  Graph saved;
  const Positions found = non_zero(saved.input("x", {4}));
  saved.output("places", found.indices, found.count);
  save_model(folder / "m", saved);

  Graph graph;
  graph.output("places", load_model(folder / "m")({graph.input("x", {4})}).front());
  Session session{compile(graph)};
  session.run({{"x", Tensor({4}, std::vector{0.0F, 2.0F, 0.0F, 5.0F})}});
  EXPECT_EQ(to_reals(session.output("places")), (std::vector{1.0, 3.0}));
}

TEST(Saving, LoadedWeightsLieAlignedInTheMappedFile) {
  const ScratchFolder folder;
  save_model(folder / "m", small_network());
  const Graph loaded = load_model(folder / "m").graph();
  std::vector<std::uintptr_t> file_starts;
  for (const Operand& value : GraphState::of(loaded).network.values) {
    if (!value.constant || value.rank() < 2) continue;
    const Tensor weights = value.constant->load();
    const std::size_t offset = contents_of(folder / "m").rfind(bytes_of(weights));
    EXPECT_EQ(offset % 64, 0U);
    file_starts.push_back(reinterpret_cast<std::uintptr_t>(weights.data) - offset);
  }
  EXPECT_EQ(file_starts, std::vector(2, file_starts.at(0)));
}

TEST(Saving, WritesLargeStridedWeightsRowMajor) {
  Graph graph;
  graph.output("y", transpose(Random().floats({3, 90000})));
  expect_identical(graph, reloaded(graph), {});
}

TEST(Saving, ReplacesTheFileThatTheGraphIsMappedFrom) {
  const ScratchFolder folder;
  save_model(folder / "m", small_network());
  fs::permissions(folder / "m", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("m", folder / "link");
  Graph loaded = load_model(folder / "m").graph();
  loaded.place_node("relu_2", TargetHint::CPU);
  save_model(folder / "link", loaded);

  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(folder / "m").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_NE(contents_of(folder / "m").find("weft.on"), std::string::npos);
  const Tensor x = Random().floats({1, 3, 8, 8});
  expect_identical(small_network(), loaded, {{"x", x}});
  expect_identical(small_network(), load_model(folder / "m").graph(), {{"x", x}});
}

TEST(Saving, FollowsALinkToAFileThatIsNotThereYet) {
  const ScratchFolder folder;
  fs::create_symlink("m", folder / "link");
  save_model(folder / "link", small_network());
  EXPECT_TRUE(fs::is_symlink(folder / "link") && fs::is_regular_file(folder / "m"));
  fs::create_symlink("loop", folder / "loop");
  EXPECT_TRUE(fails_with([&] { save_model(folder / "loop", small_network()); }, {"links"}));
}

TEST(Saving, AFailureLeavesTheOldFileAndNothingElse) {
  const ScratchFolder folder;
  const std::string path = folder.write("m", "old");
  const auto save_to = [](const std::string& where) {
    return [=] { save_model(where, small_network()); };
  };
  EXPECT_TRUE(fails_with(save_to(folder / "missing/m"), {"cannot save", "No such file"}));
  EXPECT_TRUE(fails_with(save_to(folder / ""), {"not a regular file"}));

  // As if the disk were full.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{5000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const testing::AssertionResult failed = fails_with(save_to(path), {"cannot save", "too large"});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(failed);
  EXPECT_EQ(contents_of(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / ""), {}), 1);
}

}  // namespace
}  // namespace weft::test
